import type { SourceDraft } from './source-draft.ts';

export const BLANK_DRAFT: SourceDraft = {
  name: '',
  description: '',
  transport: 'http',
  url: '',
  headers: [],
  auth: 'none',
  token: '',
  clientId: '',
  clientSecret: '',
  clientMetadataUrl: '',
  scope: '',
  redirectPort: '',
  command: '',
  cwd: '',
  env: [],
  envAllowlist: '',
  startupTimeoutMs: '',
};
