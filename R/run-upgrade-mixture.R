# Takes what earlier releases stored of a mixture, or of a table of cells, to the next format.

upgrade_mixture <- function(run, format) {
  switch(
    as.character(format),
    "3" = mixture_from_format_3(run),
    "6" = mixture_from_format_6(run),
    "7" = mixture_from_format_7(run),
    "8" = fits_from_format_8(run, "method.fit."),
    run
  )
}

# Until format 11, the mixture, batched and nearest methods each kept what is now their scout's.
scout_from_format_10 <- function(run) {
  if (!run$plan$method$name %in% c("mixture", "once", "batched", "nearest") || is.null(run$state)) {
    return(run)
  }
  places <- c(
    "(?:explorer[.])?(fit[.].*)" = "\\1",
    "(?:explorer|screen)[.](panel|focus)" = "screen.\\1",
    "search[.](experts|tasks)" = "block.\\1",
    "(?:search[.])?(shape)" = "\\1"
  )
  for (old in names(places)) {
    new <- paste0("method.scout.", places[[old]])
    names(run$state) <- sub(paste0("^method[.]", old, "$"), new, names(run$state), perl = TRUE)
  }
  blank <- list(revision = 1, shape = 0, block.experts = 0, block.tasks = 0)
  blank[c("screen.panel", "screen.focus")] <- list(double())
  names(blank) <- paste0("method.scout.", names(blank))
  run$state <- c(run$state, blank[setdiff(names(blank), names(run$state))])
  run
}

# Until format 8 a state had several fits, whose chances it averaged, and no coefficients. The core
# takes those from the chances.
fits_from_format_8 <- function(run, scope) {
  old <- within_scope(run$state, scope)
  each_fit <- old[paste0(seq_along(old$weight), ".log_chances")]
  most <- do.call(pmax, unname(each_fit))
  ratios <- Map(function(logs, weight) weight * exp(logs - most), each_fit, old$weight)
  added <- list(
    groups = old$`1.classes`,
    log_chances = pmin(0, most + log(Reduce(`+`, ratios))),
    tried = old$tried,
    tried_factors = 0 * old$tried,
    score = old$evidence
  )
  run$state[startsWith(names(run$state), scope)] <- NULL
  run$state[paste0(scope, names(added))] <- added
  run
}

# Until format 3 a table's cells did not say how many draws they had.
uniform_from_format_3 <- function(run) {
  run$state$method.table.draws <- pmax(1, run$state$method.draws[run$state$method.table.task + 1])
  run
}

# Until format 7 it added up its own queries, on top of the history's answers.
mixture_from_format_7 <- function(run) {
  run$state$method.remembered <- max(0, run$state[["method.spent"]] - run$state$ledger.queries)
  run$state[["method.spent"]] <- NULL
  run
}

# Until format 3 the state was that of two classes, and of cells that were read once.
mixture_from_format_3 <- function(run) {
  state <- run$state
  each_task <- function(value) rep(value, length(state$ledger.by_task))
  added <- list(
    table.draws = rep(1, length(state$method.table.task)),
    classes = 2,
    log_chances = stats::plogis(c(outer(c(-1, 1), state$method.log_odds)), log.p = TRUE),
    asked = state$ledger.by_expert,
    rounds = state$ledger.rounds,
    spent_unsplit = 0,
    shape = 0,
    seen.low = each_task(Inf),
    seen.high = each_task(-Inf),
    seen.graded = each_task(0),
    seen.squares = each_task(0),
    seen.freedom = each_task(0)
  )
  run$state[paste0("method.", names(added))] <- added
  run
}

# Format 7 keeps several fits, and a study keeps its history apart from its own answers.
mixture_from_format_6 <- function(run) {
  state <- run$state
  moved <- c("classes", "log_chances")
  added <- list(weight = 1, tried = double(), evidence = double())
  added[paste0("1.", moved)] <- state[paste0("method.", moved)]
  run$state[paste0("method.", moved)] <- NULL
  run$state[paste0("method.fit.", names(added))] <- added
  run$state$method.rounds_before <- 0
  if (identical(run$kind, "study") && state$method.spent > sum(state$method.asked)) {
    run$history <- history_in(state, run$journal, length(run$experts))
  }
  run
}

# What a state's cells hold beyond the journal's answers. Each cell's are known only by their mean.
history_in <- function(state, journal, experts) {
  cells <- list(expert = state$method.table.expert + 1, task = state$method.table.task + 1)
  own <- logged_answers(journal, experts)
  cell <- factor(match(own$cell, cell_key(cells, experts)), seq_along(cells$task))
  draws <- pmax(0, state$method.table.draws - tabulate(cell, nlevels(cell)))
  totals <- state$method.table.draws * state$method.table.value
  cells$value <- signif((totals - vapply(split(own$value + 0, cell), sum, 0)) / draws, 14)
  lapply(cells, function(column) rep(unname(column), draws))
}

# Until format 6 a fit's model had one fit, with no abilities, in the answers' own units. It has no
# measure of how strange its own members are, and so names no misfit.
model_from_format_6 <- function(model) {
  tasks <- model$tasks
  centre <- tasks$low / 2 + tasks$high / 2
  by_task <- function(x) c(t(x))
  model$labels <- seq_along(model$share)
  model$core <- list(
    misfit_threshold = Inf,
    columns.task = seq_along(centre) - 1,
    columns.centre = centre,
    columns.spread = 1 * (tasks$high > tasks$low),
    columns.two_valued = tasks$two_valued,
    columns.low = tasks$low,
    columns.high = tasks$high,
    columns.correlation = tasks$lasting,
    columns.ordered = rep(1, length(centre)),
    columns.option = numeric(length(centre)),
    weight = 1,
    `1.share` = model$share,
    `1.mean` = by_task(model$mean - centre),
    `1.variance` = by_task(model$variance),
    `1.doubt` = by_task(model$doubt),
    `1.loading` = numeric(length(model$mean))
  )
  model
}

# Until format 8 a model had several fits, with each group's mean, variance and loading on an
# ability in standard scores, on two-valued columns too. The leading fit is kept.
model_from_format_8 <- function(model) {
  old <- within_scope(model$core, "columns.")
  share <- model$core$`1.share`
  varies <- old$spread > 0
  columns <- take(old, varies)
  each <- take(columns, rep(seq_along(columns$task), each = length(share)))
  fitted <- within_scope(model$core, "1.")[c("mean", "variance", "doubt", "loading")]
  fitted <- take(fitted, rep(varies, each = length(share)))
  step <- each$spread / (each$high - each$low)
  chance <- (each$centre - each$low) / (each$high - each$low) + step * fitted$mean
  chance <- 0.01 + 0.98 * pmin(1, pmax(0, chance))
  is_coin <- each$two_valued == 1
  slope <- ifelse(is_coin, step / chance / (1 - chance), 1)
  mean <- ifelse(is_coin, stats::qlogis(chance), fitted$mean)
  none <- 0 * columns$task
  columns <- list(
    task = columns$task,
    kind = columns$two_valued * (2 - columns$ordered),
    origin = ifelse(columns$two_valued == 1, columns$low, columns$centre),
    unit = ifelse(columns$two_valued == 1, columns$high - columns$low, columns$spread),
    low = columns$low,
    high = columns$high,
    correlation = columns$correlation,
    option = columns$option,
    reach = none + 1,
    copy_of = none - 1
  )
  columns[c("cells", "rounding", "noise", "gap_variance")] <- list(none)
  model$core <- c(
    stats::setNames(lapply(columns, as.double), paste0("columns.", names(columns))),
    list(
      factors = 1,
      temper = 1,
      freedom = 12,
      share = share,
      mean = c(rbind(mean, -log(pmax(fitted$variance, 1e-6)), slope * fitted$loading)),
      variance = c(rbind(pmin(slope^2 * fitted$variance * fitted$doubt, 10), 0, 0)),
      unread_gap_variance = 0,
      misfit_threshold = model$core$misfit_threshold
    )
  )
  model
}

# A fit's model is converted only when it is needed.
upgrade_model <- function(model) {
  if (is.null(model$core)) {
    model <- model_from_format_6(model)
  }
  if (is.null(model$core$factors)) model_from_format_8(model) else model
}
