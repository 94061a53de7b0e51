import { Component, type ReactNode } from 'react';
import { messageOf } from '#shared/failure.ts';
import { clip } from '#shared/text.ts';

/** Whatever cannot be drawn gives a message in its own place, and takes nothing else along. */
export class Boundary extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown) {
    return { fault: clip(messageOf(error), 200) };
  }

  override render(): ReactNode {
    if (this.state.fault === undefined) return this.props.children;
    return (
      <p role="alert" className="px-3 py-2 text-sm text-bad">
        This cannot be shown: {this.state.fault}
      </p>
    );
  }
}
