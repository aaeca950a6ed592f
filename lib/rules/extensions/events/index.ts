import { EventLog } from './event-log';
import { Occurrences } from './occurrences';
import { EventProjection } from './projection';
import { RULES } from './rules';
import { Streams } from './streams';

export const EVENT_RULES = {
  title: 'Events',
  quick: Object.values(RULES),
  Projection: EventProjection,
  holds: [EventLog, Occurrences, Streams],
};
