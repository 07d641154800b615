// Radar's omp extension, which is Pi's.
import { reportOn } from "../pi/reporter.ts";
import { asPi, type Omp } from "./events.ts";
import { ompHome } from "./home.ts";

export default function radar(omp: Omp): void {
  reportOn(asPi(omp), { kind: "omp", home: () => ompHome(process.env) });
}
