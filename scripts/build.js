import { build, ensurePackages } from './setup/checkout.js';

ensurePackages();
build();
