#' Keep watch: who has moved since a fit?
#'
#' An *audit* asks every labelled expert a little, follows up on the doubtful, and names those who
#' no longer belong to their group. It serves any fit. To keep watch, give each later audit the last
#' one in place of the fit. The evidence then adds up, and `level` bounds the chance of a false
#' alarm over the whole series, however long. An audit can be kept with [saveRDS()].
#'
#' @section What moving means:
#' An expert has moved if any of these is true of the answers that it now gives.
#' * Its [excess][verify_experts()] is above the tolerance. The excess is how much less often it
#'   agrees with its group's references, who are trusted members, than they do with each other. That
#'   sees a change toward any model, or none. The references' answers are kept, so they are paid for
#'   once. The excess is over the tasks that both it and they answer. A reference that is suspect or
#'   has moved gives no new answers for this, so only its earlier ones are used.
#' * It is a reference, and its excess for its own kept answers is above the tolerance, which is
#'   widened a little for the luck of those.
#' * It is past halfway to a rival on some *contrast*. That is a short list of the tasks on which
#'   its group differs most from another group, or from a broken expert, whose answers are all at a
#'   bound or far astray. A contrast finds such a move in a few queries. If no task is asked twice,
#'   the expert must go farther than halfway, beyond what luck gives a member.
#' * Its queries are at times more likely to fail than not.
#'
#' The chance that a series ever lists in `moved` an expert who has not moved is at most `level`,
#' and `vignette("proof")` proves it. That assumes that the references stay as they were. Always go
#' on from the latest audit, since a second try from an earlier one spends the level again. A label
#' that was wrong from the start counts as a move. The group that a mover went `to` is a best guess.
#'
#' A fit with a tolerance has its own tolerance and references. After any other fit, two members of
#' each group serve as references, and the tolerance is 0.1, plus the range over which the members
#' lay, and more if the tasks are few. The print says which. Answers on a graded scale, and groups
#' too loose for any tolerance, are watched only by their contrasts.
#'
#' If the fit asked no expert the same task twice, neither does the first audit, except of a model's
#' only reference. Later audits do ask tasks again, so turn off any cache. It would hide a change,
#' and make one slip look like many.
#'
#' @section What passing means:
#' * `"failed"` means that someone has been named, by this audit or an earlier one, or that a test
#'   below has failed.
#' * `"inconclusive"` means that nobody has, but that someone is *suspect*, or *untested* for want
#'   of answers. Go on with another audit.
#' * `"passed"` means that everyone is *clear*. By a rough count of the odds, this audit's own
#'   answers then speak 20 to 1 against a move on any contrast, and against an excess of a half (or
#'   more, under a tolerance above 0.25).
#'
#' A pass proves nothing. The print says how large a change could still be hidden, and who is not
#' watched: those who have no label in the fit, or whom it or the bandit lacks.
#'
#' @section The tests:
#' | Test | Fails when |
#' |---|---|
#' | `experts` | some expert has moved |
#' | `noise` | repeated draws of a cell vary more than the fit's `sigma` allows |
#' | `deciding_task` | experts of a group differ on the deciding task |
#' | `other_tasks` | they differ on other tasks |
#' | `third_group` | a search finds two of a group who differ |
#'
#' Only the first audit of a series runs the last four. The last three are for a fit that claims
#' exact groups, and take up to 60% of that audit's budget. The search needs a `level` of at least
#' 0.015. A test that is not run is `NA`. The three middle p-values are chi-square approximations.
#'
#' @param fit A fit with at least two labelled experts, or the last audit of a series.
#' @param bandit The bandit or table to query, with the fit's tasks under the same ids. An expert
#'   who has been retired may be left out, unless it is a reference.
#' @param budget A number: the most that this audit may spend, in queries or in the unit of the
#'   fit's `prices`. About 25 queries for each expert find an excess of 0.4 at once. An excess that
#'   is 0.1 above the tolerance takes about four such audits, and a larger budget shortens that. It
#'   must pay for at least two queries of each labelled expert, and for at most 10 million in all.
#' @param level A number between 0 and 1: about the most often that a series may fail although
#'   nobody has moved. The tests share it, and the default suits most jobs. A series keeps the level
#'   that it began with.
#' @return An audit, which has [tidy()][tidy.banditclust_audit], `glance()` and `plot()`. It is a
#'   list with these fields, and any others are internal.
#' * `moved`: a data frame of each `expert` who has been named so far, `from` which group `to` which
#'   (`NA` for none), and by which `audit`. `group_names` has the names of the groups' numbers.
#' * `dead`: those of them who are in no group, and gave no answer or always the same.
#' * `status`, and `passed`, which is `TRUE` only if that is `"passed"`.
#' * `failed` (the tests' names) and `tests`: a data frame with each one's `p_value`, `level` and
#'   `passed`.
#' * `experts`: a data frame of all whom a test names, with their `group` and the `reason`.
#' * `tolerance`, by group, and `contrasts`: a data frame of each `group`, `rival` (`NA` if broken)
#'   and its number of `tasks`.
#' * `noise_ratio` (the noise over `sigma`) and `further_group` (two `experts` and a `task`, if the
#'   search found them).
#' * `queries` and `cost`, of this audit.
#' @examples
#' set.seed(1)
#' chances <- plogis(matrix(rnorm(600, sd = 3), 3))[rep(1:3, 10), ]
#' fit <- cluster_experts(bandit_bernoulli(chances), 0.05, method_batched(), k = 3, budget = 8000)
#' audit <- audit_groups(fit, bandit_bernoulli(chances), budget = 1000)
#' audit
#' chances[7, ] <- chances[2, ]
#' chances[12, ] <- 0
#' audit_groups(audit, bandit_bernoulli(chances), budget = 1000)
#' @export
audit_groups <- function(fit, bandit, budget, level = 0.03) {
  if (inherits(fit, "banditclust_audit")) {
    last <- check_can_go_on(check_audit(fit), if (!missing(level)) level)
    bandit <- as_bandit(bandit, reading_for(last$series))
    return(run_audit(last$series, bandit, budget, last))
  }
  fit <- check_fit(fit)
  bandit <- as_bandit(bandit, reading_for(fit))
  level <- check_between(level, "level")
  check_has_groups(fit)
  check_limit(as.double(length(fit$groups)) * fit$k, max_size, "The experts times the groups")
  tasks <- places_of_tasks(fit, bandit)
  if (allowed_mistakes(fit$mistakes, length(fit$groups)) > 0) {
    advise(
      "The audit tests every label as exact, so it may name the {.arg mistakes} of {.arg fit}."
    )
  }
  bandit <- with_tested_sigma(bandit, fit, tasks)
  opening <- audit_opening(fit, bandit, tasks, level)
  run_audit(new_series(fit, bandit, tasks, level, opening), bandit, budget, opening = opening)
}

check_can_go_on <- function(audit, level) {
  if (is.null(audit$series)) {
    fail(
      "argument",
      "This audit is from release 0.4.0 or before, which kept no evidence to go on with.",
      i = "Give its fit, to begin a series."
    )
  }
  if (!is.null(level) && check_between(level, "level") != audit$level) {
    fail("argument", "This series has {.code level = {audit$level}}, which cannot change.")
  }
  if (all(is.na(audit$series$watched))) {
    fail("argument", "Everyone has been named, so nobody is left to watch. Make a new fit.")
  }
  audit
}

# Where the bandit has the tasks of a fit or a series.
places_of_tasks <- function(x, bandit) {
  tasks <- locate(x$tasks, bandit$tasks, "fit$tasks")
  if (!identical(is_categorical(bandit, tasks), is_categorical(x))) {
    fail("argument", "{.arg bandit} must have the {.arg categorical} tasks of {.arg fit}.")
  }
  check_same_prompts(x$prompts, bandit$prompts[tasks], x$tasks, "fit")
  tasks
}

# An expert may have left the bandit, but a reference's kept answers need its place.
check_source_of_audit <- function(series, bandit, places) {
  references <- series$tables$references$expert
  lacking <- series$experts[references[is.na(places$expert[references])]]
  if (length(lacking) > 0) {
    fail(
      "argument",
      "{.arg bandit} lacks {some(quoted(id_text(lacking)))}, which the audit needs as a reference."
    )
  }
  if (all(is.na(series$watched + places$expert))) {
    fail(
      "argument",
      "{.arg bandit} has none of the experts who are watched, such as
       {quoted(id_text(series$experts[!is.na(series$watched)][1]))}."
    )
  }
  if (has_single_values(bandit) && (series$repeats || series$twice)) {
    fail(
      "argument",
      "These audits need fresh answers, but {.arg bandit} is a table with one value a cell.",
      i = "Give a live bandit, or make a new fit on a table."
    )
  }
}

check_audit_budget <- function(budget, prices, experts) {
  if (is.null(prices)) {
    return(check_count(budget, "budget", 2 * experts, max_cells_read))
  }
  budget <- check_budget(budget, "budget", prices, 2 * experts)
  check_limit(in_price_units(budget, prices), max_cells_read, "The number of an audit's queries")
  budget
}

# The first audit has an `opening`, and each later one the `last`.
run_audit <- function(series, bandit, budget, last = NULL, opening = NULL) {
  places <- list(
    expert = match_ids(series$experts, bandit$experts),
    task = places_of_tasks(series, bandit)
  )
  check_source_of_audit(series, bandit, places)
  budget <- check_audit_budget(budget, series$prices, sum(!is.na(series$watched + places$expert)))
  plan <- audit_plan(series, bandit, places, budget, opening)
  with_run(bandit, plan, NULL, function(run, setup) {
    recorder <- if (is_paid(bandit)) new_recorder()
    failure <- drive(run, setup, recorder)
    report <- run_report(run)
    if (!is.null(failure) && !isTRUE(failure$is_outage)) {
      raise_failure(failure, if (is_paid(bandit)) answers_in(recorder$journal(), bandit))
    }
    if (is.null(report$tables$answers$value)) {
      cause <- if (report$queries > 0) "No query was answered" else "No task marks a group"
      fail(
        "data",
        paste0(cause, ", so nothing could be tested."),
        i = if (report$queries > 0) "The service may be down. Try again later."
      )
    }
    if (!is.null(failure)) {
      caution(outage_text, i = "The audit rests on the answers until then.", kind = "outage")
    }
    so_far <- last %||% first_findings(report, setup, series, opening)
    next_audit(so_far, series, report, setup, places)
  })
}

# An audit of the references alone would pass, whatever the others did.
check_has_groups <- function(fit) {
  is_other <- !fit$experts %in% fit$exemplars$expert
  has_only_references <- any(is_other) && all(verdicts(fit)[is_other] == "undecided")
  if (sum(!is.na(fit$groups)) < 2 || has_only_references) {
    fail(
      "argument",
      "{.arg fit} has no groups to audit: its status is {quoted(fit$status)}.",
      i = "An audit watches the experts who have a label, so finish the run first."
    )
  }
}
