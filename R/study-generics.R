# A study's print. R's other generics see its fit so far.

#' @export
summary.banditclust_study <- function(object, ...) summary(study_result(object))

#' @export
tidy.banditclust_study <- function(x, ...) tidy(study_result(x), ...)

#' @export
glance.banditclust_study <- function(x, ...) glance(study_result(x))

#' @export
augment.banditclust_study <- function(x, ...) augment(study_result(x), ...)

#' @export
fitted.banditclust_study <- function(object, ...) fitted(study_result(object), ...)

#' @export
predict.banditclust_study <- function(object, ...) predict(study_result(object), ...)

#' @export
plot.banditclust_study <- function(x, ...) plot(study_result(x), ...)

#' @export
print.banditclust_study <- function(x, ...) {
  x <- check_study(x)
  report <- with_run(x, x$plan, x$state, function(run, setup) run_report(run))
  report <- with_accounts(report, x$journal, x$plan)
  prices <- x$plan$prices
  owed <- sum(answers_owed(x))
  owed_cost <- cost_of(x$journal$pending$task, answers_owed(x), prices)
  traits <- method_traits(x$plan$method)
  say(
    "Study of ",
    counted(length(x$experts), "expert"),
    " on ",
    counted(length(x$tasks), "task"),
    ": ",
    traits$title
  )
  if (owed > 0) {
    say(
      traits$steps[[names(report$by_step)[report$step]]],
      ". Round ",
      report$rounds + 1,
      " awaits ",
      counted(owed, "answer"),
      if (!is.null(prices)) paste(", at a cost of", amount_text(owed_cost)),
      "."
    )
  } else {
    say("Status: ", status_text(list(status = report$status, source = "study")))
  }
  say(
    if (is.null(prices)) "Queries spent: " else "Cost so far: ",
    amount_text(report$cost),
    " of ",
    amount_text(x$plan$budget),
    if (!is.null(prices)) paste(", for", counted(report$queries, "query", "queries"))
  )
  say(
    if (traits$guarantee) {
      "Experts decided: "
    } else if (owed > 0) {
      "Provisional labels: "
    } else {
      "Labels: "
    },
    count_text(sum(!is.na(report$groups))),
    " of ",
    count_text(length(x$experts))
  )
  if (!report$status %in% c("complete", "data_exhausted", "faulty_references")) {
    say("Forecast: ", traits$remaining(report, x$plan, owed_cost))
  }
  invisible(x)
}
