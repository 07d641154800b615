/** Each feature adds a key with its own codes, from its protocol.ts. */
export interface ErrorCodes {
  // biome-ignore format: a list of words
  core:
    | "EMFILE" | "agent_exited" | "agent_running" | "agent_working" | "already_running" | "ambiguous"
    | "answer_unconfirmed" | "attach_failed" | "backend_refused" | "bad_backend" | "bad_choice" | "bad_key"
    | "bad_model" | "bad_name" | "bad_params" | "bad_path" | "bad_prompt" | "bad_ref" | "bad_request" | "bad_settings"
    | "bad_text" | "bad_version" | "busy" | "cannot_answer" | "cannot_resume" | "choice_needed" | "closed"
    | "copied_file" | "daemon_failed" | "daemon_gone" | "daemon_running" | "daemon_stopped" | "daemon_unresponsive"
    | "declined" | "dialog_changed" | "disconnected" | "editor_failed" | "forbidden" | "foreign_service"
    | "git_failed" | "hook_failed" | "in_flight" | "internal" | "login_shell_failed" | "managed" | "name_taken"
    | "no_answer" | "no_client" | "no_commits" | "no_dialog" | "no_effect" | "no_git" | "no_such_directory"
    | "no_such_program" | "no_terminal" | "not_a_repository" | "not_a_terminal" | "not_cancellable" | "not_found"
    | "not_in_tmux" | "not_permitted" | "not_ready" | "not_resumed" | "not_running" | "not_settled" | "not_utf8"
    | "offline" | "old_git" | "other_backend" | "outcome_unknown" | "pane_gone" | "refused" | "request_id_reused"
    | "server_busy" | "server_gone" | "server_paused" | "server_unavailable" | "server_unresponsive"
    | "server_untrusted" | "service_failed" | "shared_tab" | "socket_unavailable" | "state_unknown" | "stop_failed"
    | "store_damaged" | "store_full" | "store_too_new" | "store_unreadable" | "target_changed" | "tmux_failed"
    | "tmux_missing" | "tmux_too_old" | "too_large" | "too_many_agents" | "too_old" | "unknown_kind"
    | "unknown_method" | "unreadable_file" | "unresolved" | "unsupported" | "untrusted_path" | "unverified"
    | "unwritable_file" | "unwritable_folder" | "usage" | "worktree_gone" | "worktree_group";
}

export type ErrorCode = ErrorCodes[keyof ErrorCodes];
