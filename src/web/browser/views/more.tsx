// The pages that a phone's tab bar has no room for, and this device's settings.
import { ChevronRight, LogOut } from "lucide-preact";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { features } from "../state/features.ts";
import { post } from "../state/http.ts";
import { kept } from "../state/kept.ts";
import { beUnpaired, isLive, session } from "../state/link.ts";
import { pushState, turnOffPush, turnOnPush } from "../state/push.ts";
import { useQuery } from "../state/query.ts";
import { tell, tellError } from "../state/receipts.ts";
import { isWide } from "../state/width.ts";
import { Page } from "../ui/page.tsx";
import { Button, Facts, Mark, Switch } from "../ui/parts.tsx";
import { Confirm } from "../ui/sheet.tsx";

const PUSH_WORDS: Record<typeof pushState.value, string> = {
  unknown: "Checking…",
  insecure: "They need an HTTPS address. See radar web --url.",
  install: "Choose Share, then Add to Home Screen, and pair in that app.",
  unsupported: "This browser does not offer them.",
  denied: "They are blocked in this browser's settings for the site.",
  off: "Be told when an agent needs you.",
  on: "This device is told when an agent needs you.",
};

function Notifications(): VNode {
  const [busy, setBusy] = useState(false);
  const isOn = pushState.value === "on";
  async function toggle(): Promise<void> {
    setBusy(true);
    kept("push-declined", false).value = isOn;
    await (isOn ? turnOffPush() : turnOnPush()).then(
      () => tell({ tone: "good", text: `Notifications are ${pushState.value === "on" ? "on" : "off"}.` }),
      tellError,
    );
    setBusy(false);
  }
  return (
    <div class="card">
      <Switch
        label="Notifications"
        help={PUSH_WORDS[pushState.value]}
        checked={isOn !== busy}
        disabled={busy || !isLive.value || !(isOn || pushState.value === "off")}
        onChange={toggle}
      />
    </div>
  );
}

export function More(): VNode {
  const [leaving, setLeaving] = useState(false);
  const hello = useQuery("radar.hello", {});
  const { device, machine } = session.value ?? {};
  const pages = features.flatMap((feature) => feature.pages ?? []).filter(({ primary }) => !primary);
  const unpair = (): unknown => post("/api/unpair", {}).then(beUnpaired, tellError);
  return (
    <Page title={isWide.value ? "Settings" : "More"}>
      <ul class="rows" hidden={isWide.value}>
        {pages.map(({ path, label, Icon }) => (
          <li key={path}>
            <a class="entry" href={`/${path}`}>
              <Mark Icon={Icon} tone="quiet" />
              <b class="titles">{label}</b>
              <ChevronRight />
            </a>
          </li>
        ))}
      </ul>
      <section class="stack">
        <h2 class="label">This device</h2>
        <Notifications />
        <div class="card">
          <Facts
            facts={[
              ["name", device?.name],
              ["access", device && (device.read_only ? "Read-only" : "Read and act")],
              ["paired with", machine],
              ["version", hello.data?.version],
            ]}
          />
        </div>
        <Button look="bad" Icon={LogOut} disabled={!isLive.value} onPress={() => setLeaving(true)}>
          Unpair this device
        </Button>
      </section>
      {leaving && (
        <Confirm
          title="Unpair this device?"
          verb="Unpair"
          look="danger"
          disabled={!isLive.value}
          onClose={() => setLeaving(false)}
          onConfirm={unpair}
        >
          <p>Its drafts are deleted, and it will need a new code to pair again.</p>
        </Confirm>
      )}
    </Page>
  );
}
