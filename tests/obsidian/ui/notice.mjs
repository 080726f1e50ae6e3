const DEFAULT_DURATION_MS = 5000;

class AppNotice {
  constructor(app, message, duration = DEFAULT_DURATION_MS) {
    this.containerEl = app.noticesEl.createDiv("notice");
    this.messageEl = this.noticeEl = this.containerEl.createDiv({ cls: "notice-message", text: message });
    app.notices.push(this);
    if (duration > 0) app.window.setTimeout(() => this.hide(), duration);
  }

  setMessage(message) {
    this.messageEl.setText(message);
    return this;
  }

  hide() {
    this.containerEl.detach();
  }
}

export const showNotice = (app, message) => new AppNotice(app, message);

/** Binds the class to `app`, because `new Notice(text)` has no app parameter and several apps may be running. */
export function createNoticeClass(app) {
  return class Notice extends AppNotice {
    constructor(message, duration) {
      super(app, message, duration);
    }
  };
}
