import { useState } from 'preact/hooks';
import type { Display } from '../chat/wire';
import { exploreLink } from '../text/links';
import { ExternalLink, Fold } from './controls';
import { Plot } from './plot';
import { Rows } from './rows';
import { usePanel } from './state';

export function Chart({ display }: { display: Display }) {
  const { supersetRoot } = usePanel().environment.adapter;
  const [failed, setFailed] = useState(false);
  if (failed) return <Rows display={display} />;
  return (
    <div class="card chart">
      <div class="bar">
        <b>{display.title}</b>
        <ExternalLink href={exploreLink(supersetRoot, display)}>Open in Explore</ExternalLink>
      </div>
      <Plot display={display} onFail={() => setFailed(true)} />
      <Fold icon="page" title="Rows of this chart">
        {() => <Rows display={display} />}
      </Fold>
    </div>
  );
}
