#' What works with which method
#'
#' @description
#' Four methods are made for real jobs.
#'
#' | Use | If | It promises |
#' |---|---|---|
#' | [method_sequential()] | rounds are cheap, and a group's experts are alike | the exact groups |
#' | [method_batched()] | rounds are few, or experts vary | that no typical member is misplaced |
#' | [method_nearest()] | answers are fixed or text, on many tasks | what asking all would give |
#' | [method_mixture()] | tasks or money are too scarce for a proof | a chance for each label |
#'
#' A *round* is a batch of queries that are sent together. The first two methods need *fresh*
#' answers, which means that asking again gives a new draw.
#'
#' [method_once()] is the mixture that asks nothing twice. The others are for comparison.
#'
#' @details
#' These are the features at each method's default settings. Every method is charged the `prices`
#' and takes `known` and `mistakes`, also if it does not heed them in choosing its queries.
#'
#' `r features_markdown()`
#' @param methods `NULL` for the built-in methods, or a method, or a list of them.
#' @return A data frame with a row for each `feature`, and a logical column for each method.
#' @family methods
#' @examples
#' method_features()
#' method_features(list(known = method_sequential(), any = method_sequential(noise = "estimated")))
#' @export
method_features <- function(methods = NULL) {
  methods <- check_methods(methods %||% built_in_methods())
  columns <- lapply(methods, function(method) unname(features_of(method)))
  do.call(new_frame, c(list(feature = unname(feature_titles)), columns))
}

built_in_methods <- function() {
  list(
    method_sequential(),
    method_batched(),
    method_nearest(),
    method_mixture(),
    method_once(),
    method_three_step(),
    method_uniform(),
    method_ariu(),
    method_acb()
  )
}

feature_titles <- c(
  guarantee = "has a guarantee",
  varying = "allows experts to vary in a group",
  fixed = "allows answers that never change",
  few_rounds = "keeps to a few rounds",
  many = "takes more than two groups",
  range = "takes a range of k",
  one_group = "takes a range from k = 1",
  no_sigma = "needs no sigma or bounds",
  no_budget = "plans without a budget",
  categorical = "takes categorical tasks",
  history = "takes a history",
  prices = "heeds prices",
  known = "heeds known",
  mistakes = "heeds mistakes",
  newcomers = "add_experts()",
  predicts = "predict() with newdata",
  forecast = "budget_forecast()",
  storable = "studies, checkpoints, resuming",
  amendments = "amendments to closed rounds"
)

features_of <- function(method) {
  traits <- method_traits(method)
  c(
    guarantee = traits$guarantee,
    varying = !traits$claim$assumes_groups,
    fixed = !traits$guarantee || !traits$claim$fresh,
    few_rounds = traits$few_rounds,
    many = traits$groups != "two",
    range = traits$groups == "range",
    one_group = traits$one_group,
    no_sigma = !traits$needs_sigma && traits$claim$fresh || traits$noise(list()) == "estimated",
    no_budget = !traits$needs_budget,
    categorical = traits$categorical,
    history = !is.null(traits$likely_tasks) || traits$remembers,
    vapply(c("prices", "known", "mistakes"), `%in%`, NA, traits$heeds),
    newcomers = !is.null(traits$extended),
    predicts = traits$predicts,
    forecast = !is.null(traits$forecast),
    storable = is.null(traits$script),
    amendments = traits$remembers
  )[names(feature_titles)]
}

# Gives the `message`, and names methods that have the `feature`.
refuse_feature <- function(feature, message, envir = parent.frame()) {
  able <- Filter(function(method) features_of(method)[[feature]], built_in_methods())
  names <- in_words(sprintf("{.fn method_%s}", vapply(utils::head(able, 4), `[[`, "", "name")))
  remedy <- paste0("That works with ", names, ". See {.fn method_features}.")
  fail("argument", message[1], i = remedy, message[-1], .envir = envir)
}

# For the help page.
features_markdown <- function() {
  table <- method_features()
  table[-1] <- lapply(table[-1], ifelse, "yes", "")
  rows <- rbind(names(table), "---", as.matrix(table))
  paste("|", apply(rows, 1, paste, collapse = " | "), "|", collapse = "\n")
}
