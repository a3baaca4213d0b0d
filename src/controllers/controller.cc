#include "controllers/controller.h"

#include "base/units.h"

namespace slipway::controllers {
namespace {

using doc::Object;

// Longer than a watch takes to report a write.
constexpr Duration kSettlingTime = 5s;
constexpr size_t kMaxEventMessage = 1000;

doc::Value WarningOn(std::string_view kind, const doc::Value& object, const std::string& message,
                     std::int64_t now) {
  return Object({{"metadata", Object({{"generateName", "slipway-"}})},
                 {"involvedObject", Object({{"apiVersion", "v1"},
                                            {"kind", kind},
                                            {"namespace", NamespaceOf(object)},
                                            {"name", NameOf(object)},
                                            {"uid", UidOf(object)}})},
                 {"type", "Warning"},
                 {"reason", "Refused"},
                 {"message", message.substr(0, kMaxEventMessage)},
                 {"source", Object({{"component", model::kProjectsName}})},
                 {"firstTimestamp", FormatTime(now)},
                 {"lastTimestamp", FormatTime(now)},
                 {"count", 1}});
}

}  // namespace

void Tasks::Run(const std::string& title, const std::string& state, const std::function<Status()>& work,
                const Context& context) {
  Last& last = last_[title];
  last.came_up = true;
  if (context.Cancelled() || (last.state == state && context.clock().Monotonic() < last.next)) return;
  const Status status = work();
  last.state = state;
  last.failures = status.ok() ? 0 : last.failures + 1;
  last.next = context.clock().Monotonic() + (status.ok() ? kSettlingTime : Backoff(last.failures));
  // A conflict now and then is how writers take turns.
  if (status.ok() || context.Cancelled() || (status.Is(ErrorKind::kUnavailable) && last.failures == 1))
    return;
  if (std::exchange(last.problem, status.error().message) != status.error().message)
    log_(fmt::format("{}: {}", title, last.problem));
}

void Tasks::RunFor(std::string_view kind, const doc::Value& object, std::string_view what,
                   const std::string& state, const std::function<Status()>& work, const Context& context) {
  const std::string title = fmt::format("{} {}: cannot {}", kind, KeyOf(object), what);
  const auto work_and_tell = [&] {
    Status status = work();
    if (!status.Is(ErrorKind::kRefused) || last_[title].problem == status.error().message) return status;
    const std::string message = fmt::format("cannot {}: {}", what, status.error().message);
    std::ignore =
        api_.Create(CorePath(NamespaceOf(object).empty() ? "default" : NamespaceOf(object), "events"),
                    WarningOn(kind, object, message, context.clock().UnixSeconds()), context);
    return status;
  };
  Run(title, state, work_and_tell, context);
}

void Tasks::EndPass() {
  std::erase_if(last_, [](const auto& entry) { return !entry.second.came_up; });
  for (auto& entry : last_) entry.second.came_up = false;
}

doc::Value RoleBinding(std::string_view name, std::string_view role, std::string_view subject_kind,
                       std::string_view subject) {
  return Object(
      {{"apiVersion", "rbac.authorization.k8s.io/v1"},
       {"kind", "RoleBinding"},
       {"metadata", Object({{"name", name}})},
       {"roleRef",
        Object({{"apiGroup", "rbac.authorization.k8s.io"}, {"kind", "ClusterRole"}, {"name", role}})},
       {"subjects", doc::Array({Object({{"kind", subject_kind}, {"name", subject}})})}});
}

std::string RoleBindingPath(std::string_view space, std::string_view name) {
  return fmt::format("/apis/rbac.authorization.k8s.io/v1/namespaces/{}/rolebindings/{}", space, name);
}

}  // namespace slipway::controllers
