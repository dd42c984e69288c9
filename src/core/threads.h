// Runs independent jobs on threads that are joined before the call returns.
#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>

#include "core/context.h"

namespace banditclust {

// What a job's poll throws once the threads are told to stop. It is no std::exception, so that a
// job which records its own failures lets it pass.
struct Cancelled {};

// The system could not start another thread. The standard libraries name their own error
// differently, and R goes by the name.
struct NoThreads : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Calls `job(number, poll)` once for each number below `jobs`. The calling thread only waits, and
// calls `poll` now and then; if that throws, the jobs are stopped and the exception goes on.
// A job must throw nothing but what its own poll throws.
void run_jobs(std::size_t jobs, int threads,
              const std::function<void(std::size_t, const Poll&)>& job, const Poll& poll);

// Lets the calling thread share its work among so many. Until then it has one, so that a job of
// run_jobs() starts no further threads.
void allow_threads(int threads);

// Calls `job` as run_jobs() does, on the threads that are allowed if the jobs visit enough `cells`
// in all to repay starting them. No result may depend on which way it goes.
void share_work(Index jobs, double cells, const std::function<void(Index, const Poll&)>& job,
                const Poll& poll);

// The same for the places below `size`, of which each call of `part(first, end, poll)` takes some.
void share_range(Index size, double cells,
                 const std::function<void(Index, Index, const Poll&)>& part, const Poll& poll);

}  // namespace banditclust
