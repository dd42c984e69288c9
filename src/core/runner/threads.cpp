#include "core/runner/threads.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <system_error>
#include <vector>

namespace banditclust {

void run_jobs(std::size_t jobs, int threads,
              const std::function<void(std::size_t, const Poll&)>& job, const Poll& poll) {
  constexpr std::chrono::milliseconds kPollEvery{50};
  std::atomic<std::size_t> next{0};
  std::atomic<bool> stop{false};
  const Poll worker_poll = [&stop] {
    if (stop) throw Cancelled{};
  };
  const auto work = [&] {
    for (std::size_t number = next++; number < jobs && !stop; number = next++) {
      job(number, worker_poll);
    }
  };
  std::vector<std::future<void>> workers;  // their destructors join the threads
  try {
    while (workers.size() < std::min<std::size_t>(jobs, threads)) {
      workers.push_back(std::async(std::launch::async, work));
    }
    for (auto& worker : workers) {
      while (worker.wait_for(kPollEvery) != std::future_status::ready) poll();
      worker.get();
    }
  } catch (const std::system_error& failure) {
    stop = true;
    throw NoThreads(failure.what());
  } catch (...) {
    stop = true;
    throw;
  }
}

}  // namespace banditclust
