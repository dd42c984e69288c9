# Running a job, and judging its fit.

# cluster_experts() without its warning, which takes longer to format than a run takes.
quiet_fit <- function(
  bandit,
  delta = 0.05,
  method = method_sequential(),
  k = 2,
  budget = 1e7,
  ...
) {
  core <- asNamespace("banditclust")
  plan <- core$new_plan(bandit, method, delta, budget, k, job = list(...))
  core$with_run(bandit, plan, NULL, function(run, setup) {
    recorder <- if (core$is_paid(bandit)) core$new_recorder()
    core$drive(run, setup, recorder)
    core$new_fit(run, setup, plan, if (!is.null(recorder)) recorder$journal())
  })
}
scores <- function(groups, truth) banditclust:::partition_scores(unname(groups), truth)
is_flagged <- function(fit) fit$checks$one_group || fit$checks$continuum
has_wrong_label <- function(fit, truth) {
  decided <- !is.na(fit$groups)
  any(decided) && !same_partition(unname(fit$groups[decided]), truth[decided])
}

misplaced <- function(fit, truth) with(scores(fit$groups, truth), misplaced + undecided)
certified <- function(fit) mean(!is.na(fit$groups))

# A tenth of the calls of `f` fail at random, if it is `failing`.
flaky <- function(f, failing) {
  function(expert, task) replace(f(expert, task), runif(length(task)) < 0.1 * failing, NA)
}
# `run(failing)` gives a fit, of which `share(fit)` is certified.
with_and_without_failures <- function(run, share = certified) {
  judge <- function(fit) c(queries = fit$queries, certified = share(fit))
  c(sound = judge(run(FALSE)), failing = judge(run(TRUE)))
}
failure_figures <- list(
  `certified with no failure (%)` = shown(~sound.certified),
  `with failures (%)` = higher(~failing.certified),
  `more queries (%)` = lower(~ failing.queries / sound.queries - 1, TRUE)
)

seconds <- function(code) system.time(code)[["elapsed"]]
# Of the whole process, on Linux.
peak_megabytes <- function() {
  as.numeric(gsub("\\D", "", grep("VmHWM", readLines("/proc/self/status"), value = TRUE))) / 1024
}

whole_fit <- function(data, k, ...) {
  quiet_fit(bandit_replay(data, ...), method = method_once(), k = k, budget = length(data))
}
# The shares of the experts with a `truth` whose labels are `sure`, and sure but wrong.
sureness <- function(fit, truth) {
  sure <- (fit$confidence >= 0.95 & !is.na(fit$groups) & !is.na(truth)) %in% TRUE
  wrong <- if (any(sure)) scores(fit$groups[sure], truth[sure])$misplaced else 0
  c(sure = sum(sure), sure_wrong = wrong) / sum(!is.na(truth))
}
sureness_figures <- list(
  `sure (%)` = shown(~sure),
  `of those right (%)` = higher(~ 1 - sure_wrong / sure)
)
