// All of the browser's tests, in one process, so that they share a Chromium and their traces.
import { after } from "node:test";
import { testComparison } from "./comparison";
import { testFollowing } from "./following";
import { testHostileNames } from "./hostile";
import { testKernels } from "./kernels";
import { testLayers } from "./layers";
import { testMemory } from "./memory";
import { testOperators } from "./operators";
import { testPages } from "./pages";
import { testRanks } from "./ranks";
import { testTimeline } from "./timeline";
import { bench } from "./traces";

testPages();
testTimeline();
testComparison();
testLayers();
testOperators();
testKernels();
testRanks();
testMemory();
testHostileNames();
testFollowing();
after(() => bench.close());
