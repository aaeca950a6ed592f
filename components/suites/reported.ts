import type { Reported } from '@/lib/api/reported';
import type { RunSetting } from '@/lib/suite/api';
import type { StepReport } from '@/lib/suite/report';

/** A variable's value may be a secret, so a report gets only its name. */
export const reportedRun = (file: string, { vars = {}, ...setting }: RunSetting): Reported['suite'] => ({
  ...setting,
  file,
  variables: Object.keys(vars),
});

const sides = ({ expected, actual }: { expected?: string; actual?: string }): string[] => [
  ...(expected === undefined ? [] : [`  expected: ${expected}`]),
  ...(actual === undefined ? [] : [`  actual:   ${actual}`]),
];

export const reportedStep = ({ name, failures }: StepReport): Reported['failure'] => ({
  kind: 'step',
  lines: [
    `Step: ${name}`,
    ...failures.map(({ line, message, differences = [], ...whole }) =>
      [
        `Line ${line}: ${message}`,
        ...(differences.length > 0 ? differences.flatMap((each) => [each.path, ...sides(each)]) : sides(whole)),
      ].join('\n'),
    ),
  ],
});
