import { AppBridges } from '@/lib/recording/app-bridges';
import { CallColumns, CallTable, StoredCall } from '@/lib/recording/call-table';
import { Calls } from '@/lib/recording/calls';
import { Catalog } from '@/lib/recording/catalog';
import type { Numbers } from '@/lib/recording/column';
import { ExchangeIndex } from '@/lib/recording/exchange-index';
import { Exchanges, Requests } from '@/lib/recording/exchanges';
import { Children, FrameSet, FrameTotals } from '@/lib/recording/frame-maps';
import { graphFromArrays, graphToArrays, type SavedClass } from '@/lib/recording/object-graph';
import { StderrRows } from '@/lib/recording/stderr-rows';
import { TextColumn, ValueColumn } from '@/lib/recording/text-column';
import { Timeline } from '@/lib/recording/timeline';
import { EXTENSION_RULES } from '@/lib/rules/extensions';
import { BrokenFrames } from '@/lib/rules/quick/broken';
import { Conversation } from '@/lib/rules/quick/conversation';
import { Backlog } from './backlog';
import { FindingIndex } from './finding-index';
import { Review } from './review';
import { UncheckedFrames } from './unchecked-frames';
import { ValueBatches } from './value-batches';

/** Every class that a review or its timeline holds. The test of this file names one that is missing. */
const CLASSES: SavedClass[] = [
  Timeline,
  AppBridges,
  CallColumns,
  CallTable,
  StoredCall,
  Calls,
  Catalog,
  ExchangeIndex,
  Exchanges,
  Requests,
  Children,
  FrameSet,
  FrameTotals,
  StderrRows,
  TextColumn,
  ValueColumn,
  Review,
  BrokenFrames,
  Conversation,
  Backlog,
  FindingIndex,
  UncheckedFrames,
  ValueBatches,
  ...EXTENSION_RULES.flatMap(({ Projection, holds = [] }) => (Projection ? [Projection, ...holds] : [])),
];

/** All that a review and its timeline know. The review must be settled, and only the same build can load the result. */
export const saveReview = (review: Review): Numbers[] => graphToArrays(review, CLASSES);

/** A review that goes on exactly as the saved one would have. */
export const loadReview = (arrays: Numbers[]): Review => graphFromArrays(arrays, CLASSES) as Review;
