coins <- two_groups(c(0.1, 0.2, 0.5), c(0.9, 0.8, 0.5), rep(1:2, 10))

test_that("the table of features has every exported method", {
  exported <- grep("^method_", getNamespaceExports("banditclust"), value = TRUE)
  listed <- paste0("method_", c(names(method_features())[-1], "features", "function"))
  expect_setequal(listed, exported)
  table <- method_features(list(
    a = method_sequential(),
    b = method_sequential(noise = "estimated")
  ))
  expect_equal(table$feature[table$a != table$b], "needs no sigma or bounds")
  expect_refusal(method_features("mixture"), "argument", "methods")
})

test_that("a feature works where the table says so, and elsewhere a method that has it is named", {
  withr::local_seed(1)
  bandit <- bandit_bernoulli(coins)
  votes <- matrix(stats::rbinom(60, 1, as.matrix(coins)), 20)
  run <- function(method, source = bandit, ...) {
    suppressMessages(suppressWarnings(cluster_experts(source, 0.05, method, 300, ...)))
  }
  tries <- list(
    many = function(method) run(method, k = 3),
    range = function(method) run(method, k = 2:3),
    one_group = function(method) run(method, k = 1:2),
    no_sigma = function(method) run(method, bandit_function(gaussian_answers(coins, 0), 20, 3)),
    categorical = function(method) run(method, bandit_replay(votes, categorical = TRUE)),
    history = function(method) run(method, history = votes),
    newcomers = function(method) {
      fit <- run(method, bandit_bernoulli(as.matrix(coins)[1:18, ]))
      unwarned(add_experts(fit, bandit_bernoulli(as.matrix(coins)), 300))
    },
    predicts = function(method) predict(run(method), votes),
    forecast = function(method) budget_forecast(coins, method = method),
    storable = function(method) start_study(20, 3, bounds = 0:1, method = method, budget = 300)
  )
  for (method in built_in_methods()) {
    for (feature in names(tries)) {
      problem <- rlang::catch_cnd(tries[[feature]](method), "banditclust_error_argument")
      expect_equal(is.null(problem), features_of(method)[[feature]], info = c(method$name, feature))
      if (!is.null(problem)) {
        named <- sub(".*?(method_[a-z]+)[(].*", "\\1", conditionMessage(problem))
        expect_true(features_of(match.fun(named)())[[feature]])
      }
    }
  }
})
