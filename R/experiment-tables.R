# An experiment's figures, rounded and titled for a paper.

figure_titles <- c(
  exact = "Exact",
  queries = "Queries",
  cost = "Cost",
  misplaced = "Misplaced",
  undecided = "Undecided",
  ari = "ARI",
  failed = "Failed"
)

# A column for each of the `wanted` figures, under its title.
rounded_figures <- function(figures, experiment, wanted) {
  percent <- function(rate) formatC(100 * rate, format = "f", digits = 1, decimal.mark = ".")
  exact <- lapply(figures[paste0("exact_", c("rate", "lower", "upper"))], percent)
  with_error <- function(mean, se, text) {
    replace(paste0(text(mean), ifelse(is.na(se), "", paste0(" (", text(se), ")"))), is.na(mean), NA)
  }
  columns <- list(
    exact = replace(do.call(sprintf, c("%s [%s, %s]", exact)), is.na(figures$exact_rate), NA),
    queries = with_error(figures$mean, figures$se, count_text),
    cost = with_error(figures$mean_cost, signif(figures$se_cost, 2), amount_text),
    misplaced = round(figures$mean_misplaced, 1),
    undecided = round(figures$mean_undecided, 1),
    ari = round(figures$mean_ari, 2),
    failed = figures$failed
  )
  titles <- replace(figure_titles, "exact", paste(success_text(experiment, "Exact"), "(%)"))
  stats::setNames(columns[wanted], titles[wanted])
}

short_figures <- function(figures, experiment) {
  idle <- c(if (!isTRUE(experiment$priced)) "cost", if (all(figures$failed == 0)) "failed")
  own <- !is.na(figures$own_budget)
  c(
    list(Method = figures$method),
    if (any(own)) list(`Own budget` = ifelse(own, amount_text(figures$own_budget), "")),
    rounded_figures(figures, experiment, setdiff(names(figure_titles), idle))
  )
}

# A row for each design row and `wanted` figure, and a column for each method.
wide_figures <- function(figures, experiment, wanted) {
  columns <- rounded_figures(figures, experiment, wanted)
  methods <- names(experiment$methods)
  cells <- lapply(methods, function(method) {
    c(do.call(rbind, take(columns, figures$method == method)))
  })
  own <- figures$own_budget[seq_along(methods)]
  names(cells) <- ifelse(is.na(own), methods, sprintf("%s (budget %s)", methods, amount_text(own)))
  c(if (length(wanted) > 1) list(Figure = rep(names(columns), nrow(experiment$design))), cells)
}

check_wide <- function(wide, priced) {
  if (isTRUE(wide)) {
    return(c("exact", if (priced) "cost" else "queries"))
  }
  if (is.null(wide) || isFALSE(wide)) {
    return(NULL)
  }
  if (!is.character(wide) || length(wide) == 0 || !all(wide %in% names(figure_titles))) {
    refuse("wide", paste("TRUE, or any of", toString(quoted(names(figure_titles)))), wide)
  }
  unique(wide)
}

# A table would show a double's 100000 as 1e+05.
as_printable <- function(x) {
  whole <- is.double(x) && !is.object(x) && isTRUE(all(x == round(x) & abs(x) < 2^31))
  if (whole) as.integer(x) else x
}

# What a correct run is called: `exact`, unless some mistakes are allowed.
success_text <- function(experiment, exact) {
  share <- experiment[["mistakes"]] %||% 0
  if (share == 0) exact else sprintf("At most %s%% wrong", format(100 * share))
}
