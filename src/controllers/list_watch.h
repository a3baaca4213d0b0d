// The API's protocol for following a collection: a list in pages, and then watches from its version on.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "doc/value.h"
#include "net/http.h"

namespace slipway::controllers {

// A GET of the collection with this query. Fails unless the answer is a success, and sets `status` if any
// came.
using Fetch =
    std::function<Status(const std::string& query, const net::BodySink& sink, int& status, const Context&)>;

// How long past its time a silent server is waited for.
inline constexpr Duration kPatience = 15s;

enum class ListSource { kEtcd, kServersCache };

// Gives the list's version, once `take` has had the items of every page.
Result<std::string> ListPages(const Fetch& fetch, ListSource source,
                              const std::function<void(const doc::Value&)>& take, const Context& context);

struct Change {
  bool deleted = false;
  doc::Value object;
};

// Watches for about `period`, and hands over the changes that arrive together. `version` follows them, and is
// cleared if only a new list is to be trusted.
Status WatchFrom(const Fetch& fetch, std::string& version, Duration period,
                 const std::function<void(const std::vector<Change>&)>& take, const Context& context);

}  // namespace slipway::controllers
