# An experiment's figures, rounded and titled for a paper.

short_figures <- function(figures, experiment) {
  percent <- function(rate) formatC(100 * rate, format = "f", digits = 1, decimal.mark = ".")
  exact <- lapply(figures[paste0("exact_", c("rate", "lower", "upper"))], percent)
  with_error <- function(mean, se, text) {
    replace(paste0(text(mean), ifelse(is.na(se), "", paste0(" (", text(se), ")"))), is.na(mean), NA)
  }
  table <- new_frame(
    Method = figures$method,
    `Exact (%)` = replace(do.call(sprintf, c("%s [%s, %s]", exact)), is.na(figures$exact_rate), NA),
    Queries = with_error(figures$mean, figures$se, count_text),
    Cost = if (isTRUE(experiment$priced)) {
      with_error(figures$mean_cost, signif(figures$se_cost, 2), amount_text)
    },
    Misplaced = round(figures$mean_misplaced, 1),
    Undecided = round(figures$mean_undecided, 1),
    ARI = round(figures$mean_ari, 2),
    Failed = if (any(figures$failed > 0)) figures$failed
  )
  names(table)[2] <- paste(success_text(experiment, "Exact"), "(%)")
  table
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
