import { compact } from '@/lib/base/json/write';
import { type InputMethod, isInputMethod } from '@/lib/protocol/capabilities';
import { nodeAt, type Source } from '@/lib/views/source';

/** What the client answered when the server asked something. Without `result`, it refused or never answered. */
export interface RecordedReply {
  method: InputMethod;
  /** JSON text. */
  result?: string;
  isUnanswered?: boolean;
}

/** The client's replies to the server's questions during a call. Roots are a setting of the server, and left out. */
export function repliesDuring(source: Source, frame: number): RecordedReply[] {
  const { timeline } = source;
  return [...(timeline.children.get(frame) ?? [])].flatMap((seq): RecordedReply[] => {
    const method = timeline.methods[timeline.method.get(seq)] ?? '';
    if (timeline.kindOf(seq) !== 'request' || method === 'roots/list') return [];
    if (isInputMethod(method)) {
      const response = timeline.partner.get(seq);
      const result = response ? nodeAt(source, { seq: response })?.get('result') : undefined;
      return [{ method, result: result && compact(result), isUnanswered: !response }];
    }
    return (nodeAt(source, { seq })?.get('params', 'inputResponses')?.members ?? [])
      .filter((result) => !result.get('roots'))
      .map((result) => ({
        method: result.get('action') ? 'elicitation/create' : 'sampling/createMessage',
        result: compact(result),
      }));
  });
}
