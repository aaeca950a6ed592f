import type { SavedClass } from '@/lib/recording/object-graph';
import type { DeepRule } from '../deep/rule';
import type { Projection, Reviewer } from '../projection';
import type { Conversation } from '../quick/conversation';
import type { Answer, QuickRule } from '../quick/rule';

/** The rules of one protocol extension. */
export interface ExtensionRules {
  /** Their heading in docs/rules.md. */
  title: string;
  quick?: QuickRule[];
  deep?: DeepRule[];
  /** Made once for each recording. It reports under rules that are listed in `quick` and have no hooks. */
  Projection?: new (
    reviewer: Reviewer,
  ) => Projection;
  /** The other classes that the projection keeps objects of, which are saved with it in a recording's index. */
  holds?: SavedClass[];
  /**
   * Sees each answer after the quick rules, and must be as cheap. A deep rule has only one frame, so it finds what this
   * returns in `recalled`, under the title.
   */
  recall?(answer: Answer, conversation: Conversation, reviewer: Reviewer): string | undefined;
}
