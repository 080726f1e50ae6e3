import { parse as parseYaml, stringify as stringifyYaml } from "yaml";
import { App } from "./app/app.mjs";
import { Component } from "./app/component.mjs";
import { debounce } from "./app/debounce.mjs";
import { Events } from "./app/events.mjs";
import { Plugin } from "./app/plugin.mjs";
import { SecretStorage } from "./app/secret-storage.mjs";
import { FileSystemAdapter } from "./files/adapter.mjs";
import { FileManager } from "./files/file-manager.mjs";
import { TAbstractFile, TFile, TFolder } from "./files/file.mjs";
import { normalizePath } from "./files/paths.mjs";
import { Vault } from "./files/vault.mjs";
import { MetadataCache } from "./metadata/cache.mjs";
import { getFrontMatterInfo } from "./metadata/frontmatter.mjs";
import { getLinkpath, parseLinktext } from "./metadata/links.mjs";
import * as components from "./ui/components.mjs";
import { ConfirmationModal, Modal } from "./ui/modal.mjs";
import { createNoticeClass } from "./ui/notice.mjs";
import { PluginSettingTab } from "./ui/setting-tab.mjs";
import { Setting, SettingGroup } from "./ui/setting.mjs";
import { Editor } from "./workspace/editor.mjs";
import { WorkspaceLeaf } from "./workspace/leaf.mjs";
import { FileView, ItemView, MarkdownView, TextFileView, View } from "./workspace/views.mjs";
import { Workspace } from "./workspace/workspace.mjs";

const Platform = {
  isDesktop: true,
  isDesktopApp: true,
  isLinux: true,
  isMacOS: false,
  isWin: false,
  isMobile: false,
  isMobileApp: false,
};

/** Creates the `obsidian` module for `app`. */
export function createApi(app, { moment, language, loadPdfJs }) {
  moment.locale(language.toLowerCase());
  return {
    ...components,
    ...{ App, Component, Events, Platform, Plugin, SecretStorage, debounce, loadPdfJs, moment },
    ...{ FileManager, FileSystemAdapter, TAbstractFile, TFile, TFolder, Vault, normalizePath },
    ...{ MetadataCache, getFrontMatterInfo, getLinkpath, parseLinktext, parseYaml, stringifyYaml },
    ...{ Editor, FileView, ItemView, MarkdownView, TextFileView, View, Workspace, WorkspaceLeaf },
    ...{ ConfirmationModal, Modal, PluginSettingTab, Setting, SettingGroup },
    Notice: createNoticeClass(app),
    apiVersion: "1.13.0",
    getLanguage: () => language,
  };
}
