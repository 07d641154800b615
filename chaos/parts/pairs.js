// Two faults at once: the campaign strikes a second, of another kind, while the first holds.
export default class Pairs {
  constructor(trial) {
    trial.atOnce = 2;
  }
}
