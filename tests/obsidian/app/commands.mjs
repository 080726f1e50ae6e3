/** Implements the command palette. */
export class Commands {
  commands = {};
  #workspace;

  constructor(workspace) {
    this.#workspace = workspace;
  }

  addCommand(command) {
    this.commands[command.id] = command;
  }

  removeCommand(id) {
    delete this.commands[id];
  }

  /** Returns the commands that are currently enabled. */
  listCommands() {
    return Object.values(this.commands).filter((command) => this.#isAvailable(command));
  }

  executeCommandById(id) {
    const command = this.commands[id];
    if (!command || !this.#isAvailable(command)) return false;
    this.run(command);
    return true;
  }

  run(command) {
    const view = this.#workspace.activeEditor;
    if (command.editorCheckCallback) return command.editorCheckCallback(false, view.editor, view);
    if (command.editorCallback) return command.editorCallback(view.editor, view);
    return command.checkCallback ? command.checkCallback(false) : command.callback();
  }

  #isAvailable(command) {
    const view = this.#workspace.activeEditor;
    if (command.editorCheckCallback) return view !== null && command.editorCheckCallback(true, view.editor, view);
    if (command.editorCallback) return view !== null;
    return command.checkCallback ? command.checkCallback(true) : true;
  }
}
