# The stored figures, and whether new ones are worse.

results_file <- function(name) file.path("bench", "results", paste0(name, ".csv"))

stored_figures <- function(name) {
  classes <- c("character", "character", "numeric", "numeric", "integer")
  if (file.exists(results_file(name))) utils::read.csv(results_file(name), colClasses = classes)
}

# A case that was skipped keeps the figures that it had.
store_figures <- function(figures, benchmark) {
  if (is.null(figures)) {
    return()
  }
  kept <- stored_figures(benchmark$name)
  all <- rbind(figures, kept[!kept$case %in% figures$case, ])
  all <- all[order(match(all$case, names(benchmark$cases)), na.last = NA), ]
  utils::write.csv(all, results_file(benchmark$name), row.names = FALSE)
}

# How often a check may name some figure although none is worse.
false_alarm_rate <- 0.05
# A change of less than this share is not worth naming, however sure it is.
least_change <- 0.01

# A sentence for each of the `measured` figures, by benchmark, that is worse than the stored one.
regressions <- function(measured, benchmarks, stored = stored_figures) {
  pairs <- Map(measured, benchmarks, f = function(figures, benchmark) {
    if (is.null(figures)) {
      return(NULL)
    }
    both <- merge(figures, stored(benchmark$name), c("case", "figure"), all.x = TRUE)
    if (is.null(both$runs.y) || anyNA(both$runs.y)) {
      stop(benchmark$name, " has no stored figures to compare with. Run it first.", call. = FALSE)
    }
    both$sign <- vapply(benchmark$figures[both$figure], `[[`, 0, "worse_sign")
    cbind(name = benchmark$name, both)
  })
  pairs <- do.call(rbind, pairs)
  if (is.null(pairs)) {
    stop("No quick case was run, so nothing was checked.", call. = FALSE)
  }
  pairs <- pairs[pairs$sign != 0, ]
  errors <- stats::qnorm(false_alarm_rate / nrow(pairs), lower.tail = FALSE)
  noise <- errors * sqrt(pairs$se.x^2 + pairs$se.y^2)
  allowed <- pmax(noise, least_change * abs(pairs$value.y), na.rm = TRUE)
  is_lost <- is.na(pairs$value.x) & !is.na(pairs$value.y)
  worse <- pairs[which(is_lost | pairs$sign * (pairs$value.x - pairs$value.y) > allowed), ]
  sprintf(
    "%s, %s: `%s` was %.6g, and is now %.6g.",
    worse$name,
    worse$case,
    worse$figure,
    worse$value.y,
    worse$value.x
  )
}
