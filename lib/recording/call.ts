import type { JsonPath } from '@/lib/base/json/node';
import type { Problem } from '@/lib/base/problem';
import type { RequestId } from '@/lib/protocol/message';
import type { TaskState } from '@/lib/protocol/outcome';
import type { Direction, Origin } from './frame';
import type { Judgement } from './judge-result';

const OPEN = ['pending', 'input', 'listening', 'checking'] as const;
const FAILED = ['rpc-error', 'tool-error', 'mismatch', 'malformed', 'timeout', 'cancelled', 'failed'] as const;

export const CALL_STATUSES = [...OPEN, ...FAILED, 'ok', 'unchecked', 'expected'] as const;
/** `expected` is a probe that failed as it should on an older server. `checking` awaits the output schema's verdict. */
export type CallStatus = (typeof CALL_STATUSES)[number];

export const isOpen = (status: CallStatus): boolean => (OPEN as readonly string[]).includes(status);
export const isFailure = (status: CallStatus): boolean => (FAILED as readonly string[]).includes(status);

/** The location of a value within a frame. */
export interface Place {
  seq: number;
  path: JsonPath;
}

/** A reference to a JSON value within a frame or, without a path, to the frame's exact bytes. */
export interface BodyRef {
  recording: string;
  seq: number;
  path?: JsonPath;
}

interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

/**
 * What the user thinks of as one action. It is named by the sequence number of its first request. Compare two by `seq`,
 * since several objects may stand for one call.
 */
export interface Call {
  readonly seq: number;
  readonly connection: number;
  readonly id: RequestId;
  readonly method: string;
  /** The tool, prompt or resource. */
  readonly subject?: string;
  readonly direction: Direction;
  readonly origin: Origin;
  status: CallStatus;
  exchanges: number;
  /** How many log messages came as part of it. */
  logs: number;
  /** The frame that ended the call. */
  end?: number;
  /** Its result or error. */
  answer?: Place;
  /** An answer that came after Loupe stopped waiting. */
  late?: Place;
  problem?: Problem;
  progress?: Progress;
  task?: TaskState;
  /** Why the result is not a plain success. */
  judgement?: Judgement;
}
