import type { ComponentType, FunctionComponent } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Button, Note } from "./parts.tsx";

/** A view whose code is fetched when it is first shown. */
export function lazy<P extends object>(load: () => Promise<ComponentType<P>>): FunctionComponent<P> {
  let Loaded: ComponentType<P> | undefined;
  return function Lazy(props) {
    const [outcome, setOutcome] = useState<"loaded" | "failed">();
    const isMissing = !Loaded;
    useEffect(() => {
      if (!isMissing) return;
      load().then(
        (view) => {
          Loaded = view;
          setOutcome("loaded");
        },
        () => setOutcome("failed"),
      );
    }, []);
    if (Loaded) return <Loaded {...props} />;
    if (outcome !== "failed") return null;
    return (
      <div class="content">
        <Note tone="warning">This view could not be loaded. You may be offline, or Radar was upgraded.</Note>
        <Button onPress={() => location.reload()}>Reload</Button>
      </div>
    );
  };
}
