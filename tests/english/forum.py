"""Middleware, templates, injection and jobs, beside things that only have like names."""

TREE = """
--- package.json
{"name": "forum", "dependencies": {"express": "5.0.0", "helmet": "8.0.0", "passport": "0.7.0"}}
--- app.js
const app = require("express")();
const helmet = require("helmet");
const passport = require("passport");
const { requireLogin, hasRole, optionalAuth, authLimiter, csrfExempt } = require("./checks");
const posts = require("./posts");
app.use(helmet());
app.post("/login", authLimiter, passport.authenticate("local"), posts.signIn);
app.get("/posts", optionalAuth, posts.listPosts);
app.post("/hook", csrfExempt, posts.receive);
app.use("/members", requireLogin);
app.post("/members/posts", posts.addPost);
app.put("/members/posts", hasRole("admin", "moderator"), posts.editPost);
app.delete("/members/posts", hasRole("admin"), posts.dropPost);
app.get("/stats", posts.showStats);
--- checks.js
exports.requireLogin = function requireLogin(req, res, next) {};
exports.optionalAuth = function optionalAuth(req, res, next) {};
exports.authLimiter = function authLimiter(req, res, next) {};
exports.csrfExempt = function csrfExempt(req, res, next) {};
exports.hasRole = function hasRole(...roles) { return (req, res, next) => {}; };
--- posts.js
function ensureAdmin(req) {}
function signIn(req, res) {}
function listPosts(req, res) { res.render("posts/index", { title: "layout" }); }
function receive(req, res) {}
function addPost(req, res) { res.redirect("/posts/index"); }
function editPost(req, res) {}
function dropPost(req, res) {}
function showStats(req, res) { ensureAdmin(req); }
module.exports = { signIn, listPosts, receive, addPost, editPost, dropPost, showStats };
--- views/layout.pug
html
--- views/posts/_row.pug
li
--- views/posts/index.pug
extends ../layout
block content
  include _row
--- site/templates/base.html
{% include "nav.html" %}
--- site/templates/nav.html
<nav></nav>
--- site/templates/blog/nav.html
{% extends "base.html" %}
--- site/views.py
class Archive:
    template_name = "blog/nav.html"
--- site/Pages.java
class Pages {
    static final String HOME = "base";
    String home() { return HOME; }
}
--- app/controllers/notes_controller.rb
class NotesController
  def show; end
end
--- app/views/notes/show.html.erb
<p></p>
--- mail/mail.ts
import { Injectable } from "@nestjs/common";
import cron from "node-cron";
export class Outbox {}
@Injectable()
export class Mailer { constructor(private readonly sent: Outbox) {} }
export class ExportJob { run(box: Outbox) {} }
function purge() {}
cron.schedule("0 * * * *", purge);
"""
