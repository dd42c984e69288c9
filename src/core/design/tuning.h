// The constants of the mixture, of the choice of cells and of the schedules built on them. No proof
// rests on any. bench/run.R judges a change.
#pragma once

namespace banditclust {

// Limits on work.
constexpr int kMostFactors = 4;    // more did not help on any table, and their cost is cubic
constexpr int kMostOptions = 20;   // of a task; the rarer ones count as one
constexpr int kMostJudged = 2500;  // experts on whom starts are compared
constexpr int kSample = 256;       // rows or columns that show a table's habits
constexpr int kMostSweeps = 200;
constexpr int kPowerSteps = 12;  // for principal components, which only start a fit
constexpr int kStarts = 4;       // of k-means, at the least
constexpr double kWide = 100;    // cells a row, past which components stand in for the columns

// Thresholds that many parts share.
constexpr double kTolerance = 1e-3;   // a share or a change that counts for nothing
constexpr double kClear = 3;          // log odds that leave little doubt
constexpr double kNegligible = 25;    // and those that leave none
constexpr double kErrors = 2;         // standard errors that are allowed for luck
constexpr double kFewExperts = 0.05;  // a share of them that is no more than a fringe
constexpr double kPanel = 30;         // experts whose answers give a first idea of a task

// From answers to cells.
constexpr double kFarthest = 2.5;           // standard scores, to which outliers are pulled in
constexpr double kUsualCorrelation = 0.2;   // of a cell's repeats, until some have been seen
constexpr double kLeastCorrelation = 0.03;  // so that no number of repeats makes one cell decisive
constexpr double kCopy = 0.2;  // the most that a copied column differs, and what it then counts for

// The priors, in standard scores. Each variance is a guess, from which the columns move it.
constexpr double kPriorCount = 3;       // the observations that a guess is worth
constexpr double kLogOddsVariance = 2;  // log odds vary this much more than standard scores
constexpr double kGapVariance = 1.2;    // a smaller guess loses small groups in the first rounds
constexpr double kPrecisionGap = 0.2;   // of a group's log precision
constexpr double kLoading = 0.02;       // about their mean, so that a general ability costs little
constexpr double kLoadingGap = 0.003;   // groups nearly share their loadings
constexpr double kFreedom = 12;         // of Student's tails

// The fit.
constexpr double kRoughGain = 3e-3;   // an expert's, in a sweep that ends a candidate's fit
constexpr double kFineGain = 2e-4;    // and the chosen one's
constexpr double kLongestStep = 2;    // of Newton's method, which overshoots on log odds
constexpr double kShortStep = 0.03;   // a squared step that ends it
constexpr double kCellsAFactor = 10;  // of a row that is not whole
// The reward for the squares between groups. Without it a factor takes the groups' place, and the
// groups take a lesser factor's. At five times this, crabs would be sorted by size.
constexpr double kBetween = 0.1;
constexpr double kPlain = 0.85;     // of a task's variance, for a cut; a normal's explains 0.64
constexpr double kGuessOdds = 0.2;  // log odds that are a mere guess

// Chances.
constexpr double kLeastLeft = 0.4;   // of a coefficient's precision, once an expert is taken out
constexpr double kTemper = 0.7;      // of log odds; where some factors are found, others are missed
constexpr double kRivalScale = 2;    // log score for each expert that a rival fit moves
constexpr double kRivalGaps = 0.65;  // of the gaps' squares; a fit that keeps less is no rival
constexpr double kWidest = 0.26;     // a group's spread over a gap; halves of a uniform have 0.29

// Misfits.
constexpr double kMisfitStrays = 0.25;  // of a misfit's answers are anything, or all but those
constexpr double kClearing = 0.03;      // log odds that a suspect is expected to lose with a probe
constexpr int kAgreedEvery = 5;       // of a suspect's probes; the rest are where the groups differ
constexpr int kMostProbes = 16;       // of one cell
constexpr double kStrayVariance = 2;  // of an answer that strays, in standard scores
constexpr int kFringe = 2;            // experts, who may be odd rather than a group
constexpr double kSharpness = 1.3;    // of a pass/fail law; without it, a related model is missed
constexpr double kSuspect = 1;        // log odds that are worth a closer look
constexpr double kProbing = 0.04;     // of a run's cost, for looking at everyone else
constexpr double kFewestProbes = 5;   // for each expert, under the nearest method

// The choice of cells.
constexpr double kAspect = 0.6;       // a block's tasks over the root of its cells
constexpr double kFirstCells = 3;     // of a task, in a screen's first stage
constexpr double kSparse = 0.1;       // a table with fewer of its cells is walked by its lists
constexpr int kShortlist = 6;         // groups, and tasks, that one pick weighs
constexpr double kLeastWorth = 0.02;  // of a repeat, beside a first answer
constexpr double kLeastGain = 0.3;    // log odds expected of an answer, so that experts take turns
constexpr double kMostDraws = 100;    // of a cell or task: a vast budget makes no vast first round

// The mixture method's schedule, in shares of what it plans to spend.
constexpr double kPilot = 0.3;
constexpr double kRound = 0.04;
constexpr double kExploring = 0.6;       // until which tasks are tried; the batched method's rounds
constexpr double kLateShare = 0.1;       // past the plan: a round's size, and what tries tasks
constexpr double kFrontLoad = 1.5;       // a round over an even share, when rounds are few
constexpr double kRestartGrowth = 1.15;  // of the cells read, between fresh starts

// The batched method's exploring.
constexpr double kMostExploringRounds = 8;
constexpr double kLeastGrowth = 4;   // from a small round to the next
constexpr double kFullPanel = 25;    // experts for each group
constexpr double kFewestTasks = 8;   // likewise, in the last stage
constexpr double kSteady = 0.2;      // a change in the trials' forecast that is no news
constexpr double kReserve = 3;       // times that forecast, since chosen tasks look too good
constexpr double kKept = 0.8;        // of an expert's cap, for its trial
constexpr double kKeptByFew = 0.62;  // if its group is small
constexpr double kSlight = 0.18;     // a squared gap within a group, over the least between two
constexpr int kNoiseSweeps = 10;     // of EM under the known noise, where the tasks are few

// Standard errors of a centre's score.
constexpr double kUsable = 0.12;   // to fix cores when no round is to spare
constexpr double kPrecise = 0.08;  // to fix them after measuring
constexpr double kAim = 0.025;     // of measuring

// Its scores.
constexpr double kUsualEvidence = 10;  // that a trial needs
constexpr double kUsualDraws = 4;      // of a cell, at which noise and own deviations are weighed
constexpr int kMostTerms = 64;
constexpr int kMostScores = 8;       // of a pair; each is one more face for two representatives
constexpr double kCentreErrors = 5;  // standard errors of a centre, for which a core has room
constexpr double kOwnTails = 2.5;    // for Gaussian deviations it would be 2

// Its bets. A margin is the standard deviations by which one is planned to overshoot.
constexpr double kMargin = 1.5;
constexpr double kMostMargin = 3.5;   // in the last round
constexpr double kMarginStep = 0.5;   // by which it yields to a budget or a cap
constexpr double kDoubtTaken = 0.4;   // off a distance, for each unit of margin
constexpr double kRoundShare = 0.75;  // of the budget, unless the round is the last

// The audit.
constexpr int kAuditRounds = 12;
constexpr double kSurveyShare = 0.3;  // of its budget, and likewise for its search
constexpr double kBrokenGap = 0.4;    // of the way, to a bound or a rival, that no member goes

// The nearest method's search for exemplars.
constexpr double kFirstPanel = 15;  // experts for each group
constexpr double kFirstTasks = 20;
constexpr double kMostBlock = 3e5;    // cells
constexpr double kBlockGrowth = 3;    // of its tasks in a round, or of its experts
constexpr double kWorthARound = 1.3;  // and the least growth
constexpr double kCapShare = 0.6;   // of the usual share for exploring, since a cap is needed later
constexpr double kMostLean = 0.05;  // toward the next centre; any more lets wrong members in
constexpr double kFewestExemplars = 3;  // of a group, lest one expert's habits make its centre
constexpr double kMostExemplars = 25;
constexpr double kExemplarsWorth = 0.38;  // times the root of the noise that they would average

// Its rounds.
constexpr double kFirstDraws = 60;
constexpr double kUsualTerms = 4;  // of its own, that the others' are worth to an expert at least
constexpr double kLeastSpread = 0.15;  // of the experts' mean terms, over their mean
constexpr double kLastLuck =
    -1.3;  // standard errors for the last draws, and twice that for their cells
constexpr double kLikelyLuck = 0.3;  // and a short budget, since the unlucky can be left out
constexpr double kUntried =
    1.4;  // times the forecast for an expert with no answer, which is hopeful
constexpr double kLeastStep =
    0.15;  // of the terms so far, so that few experts need a further round
constexpr double kBoundary = 1.0 / 3;    // of the usual lead; less would cost nine times as much
constexpr double kWidestBoundary = 0.1;  // an expert at 60% of the way is worth its price

}  // namespace banditclust
