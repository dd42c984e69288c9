# Simulated and function bandits, so that both C++ and R draw random numbers.
mixed_factory <- function(n, kind) {
  inst <- sparse_instance(n, 6, 3, 3)
  if (kind == "simulated") {
    return(bandit_gaussian(inst))
  }
  means <- as.matrix(inst)
  answer <- function(expert, task) stats::rnorm(length(expert), means[cbind(expert, task)])
  list(bandit = bandit_function(answer, n, 6, sigma = 1), truth = inst$groups)
}
environment(mixed_factory) <- globalenv()

mixed_runs <- function(replicates = 6, ...) {
  withr::local_seed(1)
  design <- expand.grid(n = c(5, 9), kind = c("simulated", "function"))
  methods <- list(method_sequential(), method_once())
  as.data.frame(run_experiment(design, mixed_factory, methods, replicates, budget = 2000, ...))
}

# Waits for something that another process does. The limit only keeps a failure from hanging.
wait_until <- function(done) {
  for (tick in 1:60000) {
    if (done()) {
      return(invisible())
    }
    Sys.sleep(0.01)
  }
  stop("The other process never got there.")
}
