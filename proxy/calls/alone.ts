// The entry of a bundle that holds only this feature's commands, and so starts sooner. See scripts/bundles.mjs.
import { runProgram } from '@/proxy/core/cli/program';
import { callsFeature } from './feature';

runProgram([callsFeature]);
