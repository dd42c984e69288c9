// The sequential method's heuristics. None of them bears on the guarantee.
#pragma once

namespace banditclust {

// How many of a ladder's candidates may hold 2^r draws: width * first / (2^(r - 1) r^taper).
// The taper keeps the cost of all the rungs together near that of the lowest.
struct Quota {
  double first = 0;
  double taper = 0;
};

struct Tuning {
  // `haste` runs from 0 (fewest queries) to 1 (fewest rounds).
  explicit Tuning(double haste)
      : haste(haste),
        search_growth(1.1 + 0.7 * haste),
        task_growth(1.5 + 3.5 * haste),
        sample_growth(0.25 + 1.25 * haste),
        sample_start(0.5 + 1.8 * haste),
        wave_growth(0.9 + 60 * haste * haste),
        caution(1.25 - 2 * haste),
        straggler_growth(0.02 + 0.4 * haste) {}

  double haste;
  double search_growth;     // of the search's width, in a round
  double task_growth;       // likewise for the task search
  double sample_growth;     // a candidate's next draws, as a share of those so far
  double sample_start;      // its first draws, as a share of the expected need
  double wave_growth;       // a wave's experts, as a multiple of those labelled
  double caution;           // standard deviations by which a trial's batch stops short
  double straggler_growth;  // least batch of a slow trial, as a share of its draws so far

  double first_width = 3;  // of the split search, in cells
  Quota search_quota{0.17, 1};
  double column_exponent = 0.145;  // a new column gets width^exponent experts
  double backing = 0.75;  // draws in the rest of a column, for each draw of a promoted cell
  // Squared z-scores, relative to the largest that noise would give, at which a cell is followed
  // up at once, and at which it is put to the test.
  double search_follow_up = -5.3;
  double search_lead = 5.3;
  double least_follow_up = 4.6;  // noise stays above this through under half of its doublings
  double patience = 1.5;         // scales the doubt that a lead is allowed before it is dropped
  double precision = 17;         // rho, in units of 1 / gap^2

  // The search among the tasks that a history suggests: its first queries, and then its queries for
  // each of the other search's.
  double guide_start = 250;
  double guide_share = 0.2;
  double example_share = 1;  // likewise for the search among the examples

  // A band's share of the search falls with this power of its price. Both a band and a lead in it
  // wait for cheaper bands, in proportion to how much dearer they are.
  double band_thrift = 0.7;
  double dearest_share = 0.2;  // at the least, for each unit of all the others
  double band_delay = 8;
  double lead_delay = 30;

  Quota task_quota{0.22, 1.1};
  double most_load = 4;     // the task search's draws for each labelled expert, in trials' worth
  double task_fill = 0.85;  // of that allowance, past which the task search takes no new step
  // Standard errors by which a task must trail the best to be left, lead it to be followed up at
  // once, and lead it to be put to the test.
  double task_out = 1.45;
  double task_follow_up = 1.55;
  double task_lead = 2.75;

  double strict_trials = 1.2;  // before the lenient ones, over the root of experts times groups

  double pilot = 11;                      // draws for a first look, in units of 1 / gap^2
  double first_evidence = 1 + 4 * haste;  // that a round seeks while an expert's group is open
  double first_sample = 8;                // experts sorted before a further group is sought
  double sorting_odds = 1;      // log odds at which an expert is sorted, in a sample of one
  double sorting_share = 0.15;  // of the split search's cost, that sorting may take
  // Of what could be saved, that the search for a group's own task and a pair's may spend.
  double alone_share = 0.15;
  double pair_share = 0.085 - 0.05 * haste;  // for all pairs together
  double least_pair_share = 0.03;
  // Of the run's projected cost, that is spent on looking for a group that may not exist.
  double further_share = 0.8;
  // Or this many for each task, over the groups found, up to four times that cost.
  double further_draws = 100;
  // It is stretched, by at most this much, as the two largest groups' ratio passes that.
  double most_suspicion = 1.5;
  double usual_imbalance = 1.15;
};

}  // namespace banditclust
