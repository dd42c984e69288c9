#' banditclust: sort experts into groups with few noisy queries
#'
#' `n` experts fall into a few hidden groups. A query shows one expert's noisy performance on one of
#' `d` tasks. The package chooses the queries, stops by itself, and returns the exact groups with
#' probability at least `1 - delta`. Start with `vignette("banditclust")`.
#'
#' @section The model:
#' Experts of one group have the same mean on every task. Each query returns that mean plus fresh
#' noise. That is sub-Gaussian with a known scale `sigma`, or keeps the answers within known
#' `bounds`, or is Gaussian with an unknown scale. Nothing else need be known: not the group sizes,
#' the gaps between the groups, a task's baseline or, within a range, the number of groups. A run on
#' real answers checks these assumptions on further queries.
#'
#' Where experts vary within a group, [method_batched()] proves a claim that needs no equal means,
#' in a few rounds. Where asking again gives the same answer, [method_nearest()] proves what the
#' complete table would say. Where the tasks or the budget are too few for a proof,
#' [method_mixture()] gives each label a confidence instead.
#'
#' @section Where to look:
#' * Sources of answers: [bandit_chat()] or [bandit_function()] for a live service, a data frame or
#'   [bandit_replay()] for recorded ones, and [bandit_gaussian()] for a simulation.
#' * The main job: [cluster_experts()], with [method_sequential()], [method_batched()],
#'   [method_nearest()] or [method_mixture()]. [method_features()] says which does what.
#' * Its result: the [fit][banditclust_fit], also [as data frames][tidy.banditclust_fit].
#' * Answers that arrive over days: [start_study()].
#' * Experts who come later: [add_experts()], [predict()][predict.banditclust_fit], [short_form()]
#'   and [next_tasks()].
#' * Is each endpoint the model that it claims to be? [verify_experts()]. Has anyone changed since a
#'   fit? [audit_groups()].
#' * What is each item's label, and which workers are poor? [cluster_crowd()].
#' * Explaining a fit: [separating_tasks()].
#' * Planning and theory: [budget_forecast()], [budget_lower_bound()].
#' * Comparing methods: [run_experiment()], with your own [method_function()], the baselines
#'   [method_uniform()] and [method_three_step()], and the rivals [method_ariu()] and
#'   [method_acb()].
#'
#' @section Threads:
#' A large mixture is fitted on two threads. To use another number, set for example
#' `options(banditclust.threads = 1)`. The results are the same with any number.
#'
#' @section Conditions:
#' Errors have the class `banditclust_error` and one of these:
#' * `banditclust_error_argument`: an argument has the wrong type or value.
#' * `banditclust_error_data`: a table, file or set of answers cannot be used.
#' * `banditclust_error_callback`: your [bandit_function()] or [method_function()] failed.
#' * `banditclust_error_budget`: within a [method_function()], a query would pass the budget.
#' * `banditclust_error_limit`: the input is past a stated limit.
#' * `banditclust_error_state`: a study or fit is damaged, foreign or from a newer release.
#' * `banditclust_error_file`: a file cannot be read or written.
#' * `banditclust_error_checkpoint`: a checkpoint is damaged, or belongs to something else.
#' * `banditclust_error_worker`: a parallel worker died, or would change the results.
#'
#' Data that contradict the model give a warning of class `banditclust_warning`. So do an outage and
#' a file that a save has kept. Advice comes as a message of class `banditclust_message`.
#'
#' @section Limits:
#' At most 10 million experts, 10 million tasks and 100 groups, and a budget of at most `2^53`.
#' [method_mixture()] and [method_uniform()] read at most 10 million cells. Near that size an
#' interrupt takes a few seconds, to keep what was read. The former also ends at 10 million queries,
#' and its experts times `k`, and tasks times `k^2`, may be at most 100 million. A function bandit
#' or a study keeps at most 100 million raw answers, and a `history` may have 10 million.
#' [method_batched()] takes at most 20 groups. Its experts times `k` may be at most 2 million, and
#' its tasks times `k^2` 20 million. [method_nearest()] has the mixture's limit on `k`. It stops at
#' about 10 million cells, or at as many draws divided by the pairs of groups. [cluster_crowd()]
#' takes at most 100 options. The square of their number, times the workers, may be 20 million, and
#' times the answers, a billion.
#'
#' @references Graf, M., Thuot, V. and Verzelen, N. (2025). Clustering Items through Bandit
#'   Feedback: Finding the Right Feature out of Many. *International Conference on Machine
#'   Learning*. arXiv:2503.11209.
#' @keywords internal
#' @useDynLib banditclust, .registration = TRUE
#' @importFrom Rcpp evalCpp
#' @importFrom stats fitted predict
#' @importFrom rlang %||% .data
"_PACKAGE"

#' @importFrom generics tidy
#' @export
generics::tidy

#' @importFrom generics glance
#' @export
generics::glance

#' @importFrom generics augment
#' @export
generics::augment
