// Runs independent jobs on threads that are joined before the call returns.
#pragma once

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

using NumberedJob = std::function<void(Index, const Poll&)>;

// Calls `job(number, poll)` once for each number below `jobs`. The calling thread only waits, and
// calls `poll` now and then; if that throws, the jobs are stopped and the exception goes on.
// A job must throw nothing but what its own poll throws.
void run_jobs(Index jobs, int threads, const NumberedJob& job, const Poll& poll);

// Lets the calling thread share its work among so many. Until then it has one, so that a job of
// run_jobs() starts no further threads.
void allow_threads(int threads);

// Likewise does the jobs, but the calling thread takes part. It is joined by as many as are allowed
// and will start, if the jobs visit enough `cells` in all to repay that. No result may depend on
// which thread does a job.
void share_work(Index jobs, double cells, const NumberedJob& job, const Poll& poll);

// The same for the places below `size`, of which each call of `part(first, end, poll)` takes some.
void share_range(Index size, double cells,
                 const std::function<void(Index, Index, const Poll&)>& part, const Poll& poll);

}  // namespace banditclust
