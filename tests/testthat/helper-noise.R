coins <- function(means) {
  means <- as.matrix(means)
  function(expert, task) stats::rbinom(length(expert), 1, means[cbind(expert, task)])
}

# Each answer is NA with this chance.
failing <- function(f, share) {
  function(expert, task) replace(f(expert, task), stats::runif(length(expert)) < share, NA)
}

with_noise <- function(noise, haste = 0) method_sequential(haste, noise, verify = 0)

# `look(of)` before each round of a study, where `of(field)` reads the method's state.
watch_study <- function(study, f, look) {
  seen <- list()
  while (nrow(owed <- study_ask(study)) > 0) {
    seen <- c(seen, look(function(field) study$state[[paste0("method.", field)]]))
    study <- study_tell(study, answers_to(owed, f))
  }
  seen
}
