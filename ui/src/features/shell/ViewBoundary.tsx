import { Component, type ReactNode } from "react";
import { toApiError } from "../../api/errors";
import type { ApiError } from "../../api/generated";
import { ErrorPlacard } from "../../components/Placard";

/** Keeps a view that fails to draw from blanking the whole window. */
export class ViewBoundary extends Component<{ children: ReactNode }, { error: ApiError | null }> {
  state = { error: null };

  static getDerivedStateFromError(cause: unknown) {
    return { error: toApiError(cause) };
  }

  render() {
    const { error } = this.state;
    if (!error) return this.props.children;
    const retry = () => this.setState({ error: null });
    return <ErrorPlacard title="This view could not be drawn" error={error} onRetry={retry} />;
  }
}
