import { Problem } from '../chat/problem';
import type { TokenSource } from '../chat/tokens';

interface Grant {
  token: string;
  expires: number;
}

async function fetchGrant(url: string): Promise<Grant> {
  const asked = Date.now();
  const response = await fetch(url, {
    headers: { Accept: 'application/json' },
    redirect: 'manual',
    cache: 'no-store',
  }).catch(() => undefined);
  if (!response || response.status >= 500) {
    throw new Problem('Superset cannot be reached. Check your connection, then try again.', 0);
  }
  if (response.status === 401 || response.type === 'opaqueredirect') {
    throw new Problem('Your Superset session has ended. Reload the page and sign in again.', 401);
  }
  if (!response.ok) throw new Problem('Superset does not let you use Loupe. Ask an administrator for access.', 403);
  const { token, expires_in: seconds } = (await response.json()) as { token: string; expires_in: number };
  return { token, expires: asked + seconds * 1000 };
}

/** Gets tokens from the bridge, and keeps one, in memory only, while it has enough time left. */
export function bridgeTokens(url: string): TokenSource {
  let grant: Grant | undefined;
  let asking: Promise<Grant> | undefined;
  return {
    async get(secondsLeft) {
      if (!grant || grant.expires - Date.now() <= secondsLeft * 1000) {
        grant = await (asking ??= fetchGrant(url).finally(() => (asking = undefined)));
      }
      return grant.token;
    },
    discard() {
      grant = undefined;
    },
    advice: 'Reload the page. If that does not help, ask an administrator to run loupe check --live.',
  };
}
