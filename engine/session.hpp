#pragma once

#include "director/director.hpp"
#include "director/output.hpp"
#include "formats/library/data_library.hpp"
#include "liaisons/pipes/outside.hpp"
#include "stage/production.hpp"

namespace oscar {

/// A director with all of OSCAR's classes, and the production that its scenes add to.
class Session {
public:
    /// With an empty `cache_folder`, indexes of data files and costly geometry are not kept.
    Session(Output& printed, Notices& notices, Director::Options options, const std::string& cache_folder,
            std::shared_ptr<Outside> world_outside = std::make_shared<Outside>());
    /// With what another has read and built.
    Session(Output& printed, Notices& notices, Director::Options options, std::shared_ptr<DataLibrary> shared,
            std::shared_ptr<Outside> world_outside);

    /// Runs a script to its end, and gives the warnings that only its end can show.
    void run(const std::shared_ptr<const Source>& script);

    /// Runs as much of it as can be run without printing, running a command or writing a file.
    void rehearse(const std::shared_ptr<const Source>& script);

    std::shared_ptr<Outside> outside;
    std::shared_ptr<DataLibrary> library;
    GeometryStore& geometry = library->geometry;
    Production production{geometry};
    Director director;
    /// All that it has run, and is running, for an editor to run again.
    std::vector<std::function<void(Director&)>> pieces_run;

private:
    void run_errand(Errand& errand);
};

}  // namespace oscar
