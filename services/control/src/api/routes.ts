import type { Route } from './route.js';
import { runRoutes } from './run-routes.js';
import { sandboxRoutes } from './sandbox-routes.js';
import { teamRoutes } from './team-routes.js';
import { viewRoutes } from './view-routes.js';

export const API_PREFIX = '/control/v1';

export const routes: readonly Route[] = [...sandboxRoutes, ...runRoutes, ...viewRoutes, ...teamRoutes];
