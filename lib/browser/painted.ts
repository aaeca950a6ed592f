/** Resolves after the next paint, since a task queued in an animation frame runs after that frame is painted. */
export const painted = (): Promise<void> => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
