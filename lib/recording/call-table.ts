import type { JsonPath } from '@/lib/base/json/node';
import type { RequestId } from '@/lib/protocol/message';
import { CALL_STATUSES, type Call, type CallStatus } from './call';
import { Column } from './column';
import { TextColumn, ValueColumn } from './text-column';

/** What never changes about a call, and what many calls have in common. */
type Head = Pick<Call, 'connection' | 'method' | 'subject' | 'direction' | 'origin'>;

/** How many calls may have their latest progress as an object. A flood of progress then stores only its last value. */
const MAX_PROGRESSING = 1000;

/** The members of every call, by the call's number, from 1. */
export class CallColumns {
  readonly seq = new Column(Uint32Array);
  readonly head = new ValueColumn<Head>();
  readonly id = new TextColumn();
  readonly status = new Column(Uint8Array);
  readonly exchanges = new Column(Uint32Array);
  readonly logs = new Column(Uint32Array);
  readonly end = new Column(Uint32Array);
  readonly answerSeq = new Column(Uint32Array);
  readonly answerPath = new ValueColumn<JsonPath>();
  readonly late = new ValueColumn<Call['late']>();
  readonly problem = new ValueColumn<Call['problem']>();
  readonly progress = new ValueColumn<Call['progress']>();
  readonly progressing = new Map<number, Call['progress']>();
  readonly task = new ValueColumn<Call['task']>();
  readonly judgement = new ValueColumn<Call['judgement']>();
}

/** A call that reads and writes its row of the columns. It has no members of its own to copy or compare. */
export class StoredCall implements Call {
  static readonly unsaved = ['parsed'];
  private parsed?: Head;

  constructor(
    private readonly columns: CallColumns,
    private readonly number: number,
  ) {}

  private get head(): Head {
    this.parsed ??= this.columns.head.get(this.number) as Head;
    return this.parsed;
  }

  get seq(): number {
    return this.columns.seq.get(this.number);
  }

  get id(): RequestId {
    return this.columns.id.get(this.number) as RequestId;
  }

  get connection(): Call['connection'] {
    return this.head.connection;
  }

  get method(): Call['method'] {
    return this.head.method;
  }

  get subject(): Call['subject'] {
    return this.head.subject;
  }

  get direction(): Call['direction'] {
    return this.head.direction;
  }

  get origin(): Call['origin'] {
    return this.head.origin;
  }

  get status(): CallStatus {
    return CALL_STATUSES[this.columns.status.get(this.number)] as CallStatus;
  }

  set status(status: CallStatus) {
    this.columns.status.set(this.number, CALL_STATUSES.indexOf(status));
  }

  get exchanges(): number {
    return this.columns.exchanges.get(this.number);
  }

  set exchanges(exchanges: number) {
    this.columns.exchanges.set(this.number, exchanges);
  }

  get logs(): number {
    return this.columns.logs.get(this.number);
  }

  set logs(logs: number) {
    this.columns.logs.set(this.number, logs);
  }

  get end(): Call['end'] {
    return this.columns.end.get(this.number) || undefined;
  }

  set end(end: Call['end']) {
    this.columns.end.set(this.number, end ?? 0);
  }

  get answer(): Call['answer'] {
    const path = this.columns.answerPath.get(this.number);
    return path && { seq: this.columns.answerSeq.get(this.number), path };
  }

  set answer(answer: Call['answer']) {
    this.columns.answerSeq.set(this.number, answer?.seq ?? 0);
    this.columns.answerPath.set(this.number, answer?.path);
  }

  get progress(): Call['progress'] {
    return this.columns.progressing.get(this.number) ?? this.columns.progress.get(this.number);
  }

  set progress(progress: Call['progress']) {
    const { columns } = this;
    if (columns.progressing.size === MAX_PROGRESSING) {
      for (const [number, latest] of columns.progressing) columns.progress.set(number, latest);
      columns.progressing.clear();
    }
    columns.progressing.set(this.number, progress);
  }

  get late(): Call['late'] {
    return this.columns.late.get(this.number);
  }

  set late(late: Call['late']) {
    this.columns.late.set(this.number, late);
  }

  get problem(): Call['problem'] {
    return this.columns.problem.get(this.number);
  }

  set problem(problem: Call['problem']) {
    this.columns.problem.set(this.number, problem);
  }

  get task(): Call['task'] {
    return this.columns.task.get(this.number);
  }

  set task(task: Call['task']) {
    this.columns.task.set(this.number, task);
  }

  get judgement(): Call['judgement'] {
    return this.columns.judgement.get(this.number);
  }

  set judgement(judgement: Call['judgement']) {
    this.columns.judgement.set(this.number, judgement);
  }
}

/** A recording's calls, by the frame of their first request. They are columns, so that a million load at once. */
export class CallTable {
  static readonly unsaved = ['grouped', 'groups'];
  size = 0;
  private readonly numberOf = new Column(Uint32Array);
  private readonly columns = new CallColumns();
  private readonly groups = new Map<string, Map<string, number[]>>();
  /** How many calls `groups` has seen. */
  private grouped = 0;

  /** Adds a call that is pending. */
  add(seq: number, id: RequestId, head: Head): Call {
    const { columns } = this;
    const number = ++this.size;
    this.numberOf.set(seq, number);
    columns.seq.set(number, seq);
    columns.id.set(number, id);
    columns.head.set(number, head);
    const call = new StoredCall(columns, number);
    call.status = 'pending';
    return call;
  }

  has(seq: number): boolean {
    return this.numberOf.get(seq) !== 0;
  }

  get(seq: number): Call | undefined {
    const number = this.numberOf.get(seq);
    return number ? new StoredCall(this.columns, number) : undefined;
  }

  /** The frame of each call that passes the test, in order. */
  where(test: (call: Call) => boolean): Uint32Array {
    const seqs = new Uint32Array(this.size);
    let length = 0;
    for (let number = 1; number <= this.size; number++)
      if (test(new StoredCall(this.columns, number))) seqs[length++] = this.columns.seq.get(number);
    return seqs.subarray(0, length);
  }

  *values(): Generator<Call> {
    for (let number = 1; number <= this.size; number++) yield new StoredCall(this.columns, number);
  }

  /** The frames of the calls that exercised a tool, prompt or resource, by method and then subject. */
  get runs(): ReadonlyMap<string, ReadonlyMap<string, readonly number[]>> {
    const { columns, groups } = this;
    let before: Head | undefined;
    let seqs: number[] | undefined;
    while (this.grouped < this.size) {
      const head = columns.head.get(++this.grouped) as Head;
      const { method, subject, direction } = head;
      if (subject === undefined || direction !== 'out') continue;
      if (head !== before || !seqs) {
        const bySubject = groups.get(method) ?? new Map<string, number[]>();
        seqs = bySubject.get(subject) ?? [];
        groups.set(method, bySubject.set(subject, seqs));
        before = head;
      }
      seqs.push(columns.seq.get(this.grouped));
    }
    return groups;
  }
}
