import { Component, type ReactNode, Suspense } from 'react';
import { Button } from './Button';
import { Notice } from './Notice';

/** An error and Suspense boundary, so that a pane that throws or is still loading does not blank the whole page. */
export class Boundary extends Component<{ children: ReactNode; fallback?: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (!this.state.error) return <Suspense fallback={this.props.fallback}>{this.props.children}</Suspense>;
    return (
      <Notice tone="bad" className="m-2">
        <p>Loupe could not draw this pane, which is Loupe's fault: {this.state.error.message}</p>
        <Button onClick={() => location.reload()}>Reload</Button>
      </Notice>
    );
  }
}
