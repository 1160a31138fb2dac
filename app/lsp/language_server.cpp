#include "app/lsp/language_server.hpp"

#include <algorithm>
#include <map>

#include "app/common/script_files.hpp"
#include "app/lsp/analysis.hpp"
#include "app/lsp/channel.hpp"
#include "app/lsp/hints.hpp"
#include "app/lsp/positions.hpp"
#include "app/lsp/symbols.hpp"
#include "base/text.hpp"
#include "parser/lexical.hpp"
#include "parser/parser.hpp"

namespace oscar::app {

namespace {

constexpr int debounce_ms = 150;  // milliseconds
constexpr std::size_t max_diagnostics = 200;

/// The error codes of JSON-RPC.
enum class RpcError : std::int16_t {
    parse_error = -32700,
    invalid_request = -32600,
    method_not_found = -32601,
    invalid_params = -32602,
    internal_error = -32603
};

struct Document {
    std::shared_ptr<const Source> source;
    std::shared_ptr<const Source> last_parsed;
    Json version;
    bool is_checked = false;
};

/// The source with its erroneous lines blanked. Null if it still does not parse.
std::shared_ptr<const Source> without_broken_lines(Source source) {
    constexpr int max_tries = 10;
    for (int tries = 0; tries < max_tries; ++tries) {
        try {
            auto repaired = std::make_shared<const Source>(source);
            parser::parse_script(repaired);
            return repaired;
        } catch (const Error& error) {
            const Span line = span_of(source.text, {.line = error.location.line});
            std::fill(source.text.begin() + line.begin, source.text.begin() + line.end, ' ');
        }
    }
    return nullptr;
}

/// An error in another file is shown where this file includes or names that one.
Json diagnostic_for(const Source& source, const Diagnostic& error, int severity) {
    const Location& where = error.location;
    const bool is_here = where.file == source.name;
    Span span = span_of(source.text, is_here ? where : Location());
    const std::string name = where.file.substr(where.file.rfind('/') + 1);
    std::size_t at = is_here || name.empty() ? std::string::npos : source.text.find(name);
    while (at != std::string::npos && is_in_comment_or_string(source.text, at, false))
        at = source.text.find(name, at + 1);
    if (at != std::string::npos)
        span = {static_cast<std::uint32_t>(at), static_cast<std::uint32_t>(at + name.size())};
    std::string message = (is_here || !where.known() ? "" : where.label() + ": ") + error.message;
    for (const std::string& hint : error.hints) message += "\n" + hint;
    return {{"range", range_of(source.text, span)},
            {"severity", severity},
            {"source", "oscar"},
            {"message", message}};
}

class Server {
public:
    explicit Server(std::string cache_folder) : cache_folder_(std::move(cache_folder)) {}

    bool run() {
        while (true) {
            for (auto& [uri, document] : documents_) {
                if (!document.is_checked && !channel_.has_input(debounce_ms)) analyse(uri);
            }
            const std::optional<Json> message = channel_.receive();
            if (!message ||
                (message->is_object() && message->contains("method") && (*message)["method"] == "exit"))
                return is_shut_down_;
            handle_message(*message);
        }
    }

private:
    void handle_message(const Json& message) {
        const Json id = message.is_object() ? message.value("id", Json()) : Json();
        const auto send_error = [&](RpcError code, const std::string& why) {
            if (!id.is_null() || !message.is_object())
                channel_.send({{"id", id}, {"error", {{"code", code}, {"message", why}}}});
        };
        if (!message.is_object())
            return send_error(message.is_discarded() ? RpcError::parse_error : RpcError::invalid_request,
                              "that is no message");
        if (!message.contains("method")) return;
        if (is_shut_down_) return send_error(RpcError::invalid_request, "the server has been shut down");
        try {
            const std::string method = message["method"];
            const Json parameters = message.value("params", Json::object());
            if (id.is_null()) return handle_notification(method, parameters);
            const std::optional<Json> result = handle_request(method, parameters);
            if (result) {
                channel_.send({{"id", id}, {"result", *result}});
            } else {
                send_error(RpcError::method_not_found, "there is no method " + method);
            }
        } catch (const Error& error) {
            if (error.kind == Error::Kind::interrupted) throw;
            send_error(RpcError::internal_error, error.message);
        } catch (const std::exception& failure) {
            send_error(RpcError::invalid_params, failure.what());
        }
    }

    void handle_notification(const std::string& method, const Json& parameters) {
        if (!method.starts_with("textDocument/did")) return;
        const Json& named = parameters.at("textDocument");
        const std::string uri = named.at("uri");
        if (method == "textDocument/didClose") {
            documents_.erase(uri);
            analysed_.clear();
            return publish({{"uri", uri}, {"diagnostics", Json::array()}});
        }
        // Other documents may include the saved one, so all are checked again.
        for (auto& [other, document] : documents_)
            document.is_checked = document.is_checked && method != "textDocument/didSave";
        if (method == "textDocument/didSave") return;
        if (method != "textDocument/didOpen" && parameters.at("contentChanges").empty()) return;
        const std::string text = method == "textDocument/didOpen"
                                     ? named.at("text")
                                     : parameters.at("contentChanges").back().at("text");
        Document& document = documents_[uri];
        // A byte-order mark is part of some editors' text, and takes up a column there.
        document = {std::make_shared<Source>(Source{
                        path_of_uri(uri), (text.starts_with("\uFEFF") ? " " : "") + decode_text(text)}),
                    document.last_parsed, named.value("version", Json())};
        if (!document.last_parsed) document.last_parsed = without_broken_lines(*document.source);
    }

    std::optional<Json> handle_request(const std::string& method, const Json& parameters) {
        if (method == "initialize") return capabilities();
        if (method == "shutdown") {
            is_shut_down_ = true;
            return Json();
        }
        static const std::map<std::string, Json (Server::*)(const std::string&, std::uint32_t)> handlers{
            {"textDocument/completion", &Server::complete},
            {"textDocument/hover", &Server::hover},
            {"textDocument/definition", &Server::find_definition},
            {"textDocument/documentSymbol", &Server::outline},
            {"textDocument/formatting", &Server::format}};
        const auto handler = handlers.find(method);
        if (handler == handlers.end()) return std::nullopt;
        const std::string uri = parameters.at("textDocument").at("uri");
        if (!documents_.contains(uri)) throw Error("this document is not open");
        return (this->*handler->second)(uri,
                                        parameters.contains("position")
                                            ? offset_of(documents_[uri].source->text, parameters["position"])
                                            : 0);
    }

    static Json capabilities() {
        constexpr int whole_texts = 1;
        return {{"serverInfo", {{"name", "oscar"}}},
                {"capabilities",
                 {{"textDocumentSync", {{"openClose", true}, {"change", whole_texts}, {"save", true}}},
                  {"completionProvider", {{"triggerCharacters", {".", "\"", "/"}}}},
                  {"hoverProvider", true},
                  {"definitionProvider", true},
                  {"documentSymbolProvider", true},
                  {"documentFormattingProvider", true}}}};
    }

    void publish(Json parameters) const {
        channel_.send({{"method", "textDocument/publishDiagnostics"}, {"params", std::move(parameters)}});
    }

    void analyse(const std::string& uri) {
        Document& document = documents_.at(uri);
        analysis_.emplace(cache_folder_, document.source, document.last_parsed,
                          [this] { return channel_.has_input(0); });
        analysed_ = uri;
        if (analysis_->is_parsed) document.last_parsed = document.source;
        document.is_checked = !analysis_->was_outdated;
        if (!document.is_checked) return;
        Json diagnostics = Json::array();
        for (const auto& [severity, errors] :
             {std::pair(1, &analysis_->errors), std::pair(2, &analysis_->warnings)}) {
            for (const Diagnostic& error : *errors) {
                if (diagnostics.size() < max_diagnostics)
                    diagnostics.push_back(diagnostic_for(*document.source, error, severity));
            }
        }
        publish({{"uri", uri}, {"version", document.version}, {"diagnostics", diagnostics}});
    }

    /// The last analysis will do while the user types, so that an answer waits for no run.
    Director& director_for(const std::string& uri) {
        if (analysed_ != uri) analyse(uri);
        return analysis_->director_for(documents_[uri].source->text);
    }

    /// The document's source and tree; after a syntax error, those of the last version that parsed.
    std::pair<std::shared_ptr<const Source>, parser::Node> tree_of(const std::string& uri) {
        Document& document = documents_[uri];
        try {
            parser::Node tree = parser::parse_script(document.source);
            return {document.last_parsed = document.source, std::move(tree)};
        } catch (const Error&) {
            if (!document.last_parsed) return {document.source, parser::Node()};
            return {document.last_parsed, parser::parse_script(document.last_parsed)};
        }
    }

    Json complete(const std::string& uri, std::uint32_t offset) {
        Director& director = director_for(uri);
        const Director::Active active(director);
        return completions_at(director, *documents_[uri].source, offset);
    }

    Json hover(const std::string& uri, std::uint32_t offset) {
        const Source& source = *documents_[uri].source;
        Director& director = director_for(uri);
        const Director::Active active(director);
        const std::string help = help_at(director, source, offset);
        if (help.empty()) return nullptr;
        return {{"contents", {{"kind", "markdown"}, {"value", help}}},
                {"range", range_of(source.text, word_at(source.text, offset))}};
    }

    Json find_definition(const std::string& uri, std::uint32_t offset) {
        const auto [source, tree] = tree_of(uri);
        // Assume that an older version differs in one range, so that later offsets have only shifted.
        const std::string& now = documents_[uri].source->text;
        const std::int64_t same = std::ranges::mismatch(now, source->text).in1 - now.begin();
        const std::int64_t growth = std::ssize(now) - std::ssize(source->text);
        const auto moved = [&](std::int64_t at, std::int64_t by) {
            return static_cast<std::uint32_t>(at < same ? at : std::max(at + by, same));
        };
        Json locations = Json::array();
        for (const SourceSpan& definition : definitions_of(source, tree, moved(offset, -growth))) {
            const bool is_here = definition.source == source;
            locations.push_back({{"uri", is_here ? uri : uri_of_path(definition.source->name)},
                                 {"range", is_here ? range_of(now, {moved(definition.bytes.begin, growth),
                                                                    moved(definition.bytes.end, growth)})
                                                   : range_of(definition.source->text, definition.bytes)}});
        }
        return locations;
    }

    Json outline(const std::string& uri, std::uint32_t /*offset*/) {
        const auto [source, tree] = tree_of(uri);
        return outline_of(*source, tree);
    }

    Json format(const std::string& uri, std::uint32_t /*offset*/) {
        const std::shared_ptr<const Source>& source = documents_[uri].source;
        // Editors format on saving, and the syntax error is on show already.
        if (tree_of(uri).first != source || !documents_[uri].last_parsed) return nullptr;
        const std::string text = formatted(source);
        if (text == source->text) return Json::array();
        return Json::array(
            {{{"range", range_of(source->text, {0, static_cast<std::uint32_t>(source->text.size())})},
              {"newText", text}}});
    }

    std::string cache_folder_;
    Channel channel_;
    std::map<std::string, Document> documents_;
    std::optional<Analysis> analysis_;
    std::string analysed_;
    bool is_shut_down_ = false;
};

}  // namespace

bool run_language_server(const std::string& cache_folder) {
    return Server(cache_folder).run();
}

}  // namespace oscar::app
