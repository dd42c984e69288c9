destination: site
template:
  bootstrap: 5

reference:
  - title: The main job
    contents: [banditclust-package, cluster_experts, resume_clustering, add_experts, predict.banditclust_fit, banditclust_fit, tidy.banditclust_fit, separating_tasks, same_partition]
  - title: Endpoints
    contents: [verify_experts, audit_groups, tidy.banditclust_audit]
  - title: Crowds
    contents: [cluster_crowd, tidy.banditclust_crowd, bluebird]
  - title: Methods
    contents: [starts_with("method_")]
  - title: Instances and bandits
    contents: [two_groups, starts_with("bandit_"), query_bandit]
  - title: Live studies
    contents: [start_study, save_study, write_queries, read_responses, raw_answers]
  - title: Real data
    contents: [short_form, senate109]
  - title: Theory and building blocks
    contents: [budget_lower_bound, budget_forecast, find_representatives, sequential_halving]
  - title: Experiments
    contents: [run_experiment, summary.banditclust_experiment, run_again, least_budget]
  - title: Plots
    contents: [starts_with("plot.")]

articles:
  - title: Using the package
    navbar: Using the package
    contents: [banditclust, endpoints, studies, tables, comparisons]
  - title: Theory
    navbar: Theory
    contents: [proof, steps, bounds, paper, mixture, crowd]
