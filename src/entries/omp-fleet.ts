// Radar's fleet extension for omp, which is Pi's.
import { asPi, type Omp } from "../agents/omp/events.ts";
import radarFleet from "./pi-fleet.ts";

export default (omp: Omp): void => radarFleet(asPi(omp));
