// Programs that several browser tests use. Those in lower case are arguments for `vliw trace`.
import { projectFile, read, vliw, write } from './driver.js';

export const ON_MEMORY = ['--memory', write('memory.json', JSON.stringify([...Array(16).keys()]))];

export const SQUARES = read(projectFile('tests/traces/squares.vasm'));
export const squares = [write('squares.vasm', SQUARES), ...ON_MEMORY];

/** Takes 1,000 cycles, of which all but the first read s1. */
export const COUNTER = '.scratch count 0\nload const s1 1\n' + 'alu + count count s1\n'.repeat(999);
export const counter = [write('counter.vasm', COUNTER), ...ON_MEMORY];

export const STALLING = [
    '--machine',
    write('fetch.yaml', 'fetch: {block_bytes: 4, slot_bytes: 4}'),
];

export const SMALL_SHAPE = ['--height', '2', '--rounds', '4', '--batch', '16', '--seed', '1'];
/** Written like the take-home's starter. */
export const SCALAR_WALK = read(projectFile('tests/traces/scalar_walk.py'));
export const scalarWalk = [write('scalar_walk.py', SCALAR_WALK), ...SMALL_SHAPE];

/** A small generated tree walk as JSON, which keeps none of the generator's tags. */
export function foreignWalk() {
    vliw(['gen', ...SMALL_SHAPE, '--effort', '1', '-o', 'walk.json']);
    return ['walk.json', ...SMALL_SHAPE];
}

export const SCALE_SOURCE = `input word numbers[8];
output word result[8];

void main() {
    stage scale;
    vec scaled = numbers[0:8] * numbers[0:8]; // </script>
    stage save;
    result[0:8] = scaled;
}
`;
