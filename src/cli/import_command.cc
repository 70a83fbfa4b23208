#include "cli/commands.h"
#include "cli/shell/progress_display.h"

namespace colonnade::cli {

int ImportCommand::Run() const {
  ProgressDisplay display(/*shown=*/true, "row");
  import::ImportOptions watched = options;
  watched.on_note = [&display](std::string_view note) { display.Note(note); };
  watched.on_progress = [&display](const hql::Progress& progress) { display.Update(progress); };
  const hql::Progress written = import::Import(*location.Open(), watched);
  display.Hide();
  display.Note("Imported " + display.Summary(written));
  return 0;
}

}  // namespace colonnade::cli
