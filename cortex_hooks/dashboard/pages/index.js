// A page takes `tools`, a place beside its title, and a `signal` that ends when it is left.

import { activity } from "./activity.js";
import { bench } from "./bench.js";
import { code } from "./code.js";
import { graph } from "./graph.js";
import { health } from "./health.js";
import { pulse } from "./pulse.js";
import { recall } from "./recall.js";

export const PAGES = { activity, graph, recall, health, bench, code, pulse };
