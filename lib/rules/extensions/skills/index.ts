import type { Reviewer } from '../../projection';
import type { Conversation } from '../../quick/conversation';
import type { Answer } from '../../quick/rule';
import { SKILL_ANSWERS } from './answers';
import { SKILL_ENTRIES } from './entries';
import { SKILL_FILES } from './files';
import { recall } from './held';
import { noteLoad, SKILL_HOSTS } from './hosts';
import { MaskedFiles } from './masked-files';
import { PREFETCH } from './prefetch';
import { TITLE } from './source';

export const SKILL_RULES = {
  title: TITLE,
  quick: [...SKILL_ANSWERS, PREFETCH, ...SKILL_HOSTS],
  deep: [...SKILL_ENTRIES, ...SKILL_FILES],
  Projection: MaskedFiles,
  recall(answer: Answer, conversation: Conversation, reviewer: Reviewer): string | undefined {
    noteLoad(answer, conversation);
    return recall(answer, conversation, reviewer);
  },
};
