export type Steps = readonly (string | number)[];

export const pointerStepOf = (step: string | number): string =>
  typeof step === 'number' || !/[~/]/.test(step) ? `/${step}` : `/${step.replaceAll('~', '~0').replaceAll('/', '~1')}`;

/** A JSON Pointer (RFC 6901), such as `/ship_to/zip`. */
export const pointerOf = (steps: Steps): string => steps.map(pointerStepOf).join('');

export const stepsOf = (pointer: string): string[] =>
  pointer
    .split('/')
    .slice(1)
    .map((step) => step.replaceAll('~1', '/').replaceAll('~0', '~'));

/** A JSONPath (RFC 9535), such as `$.content[0].text`. */
export const jsonPathOf = (steps: Steps): string =>
  `$${steps.map((step) => (typeof step === 'string' && /^[a-z_]\w*$/i.test(step) ? `.${step}` : `[${JSON.stringify(step)}]`)).join('')}`;
