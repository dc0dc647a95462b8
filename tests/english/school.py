"""Django views, an Express page, a migration and a Go package, beside things that only have like names."""

TREE = """
--- site/settings.py
import os
INSTALLED_APPS = ["quizzes"]
MAX_PAGE_SIZE = 50
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3"}}
MAIL_HOST, SMTP_PORT, DEBUG = os.getenv("MAIL_HOST"), os.getenv("SMTP_PORT"), os.getenv("DEBUG")
--- site/templates/quiz.html
{% include "_header.html" %}
--- site/urls.py
from django.urls import path
from teachers import QuizDeleteView, grade
urlpatterns = [path("quiz/delete/", QuizDeleteView.as_view()), path("grade/", grade)]
--- site/teachers.py
from django.views.generic import DeleteView
class QuizDeleteView(DeleteView):
    def delete(self, request): ...
def grade(request): ...
--- db/Migrations/First.cs
using Microsoft.EntityFrameworkCore.Migrations;
public class First : Migration {}
--- site/schemas.py
class Job:
    def describe(self): ...
class ScheduledTask:
    due: int
--- web/package.json
{"name": "web", "dependencies": {"dynamoose": "8.0.0", "nodemailer": "6.0.0", "@aws-sdk/client-s3": "3.0.0",
 "passport-local": "1.0.0", "sharp": "1.0.0"}}
--- web/thumbnail.js
const sharp = require("sharp");
const { S3 } = require("@aws-sdk/client-s3");
const photoSchema = { title: String };
class LocalStrategy {}
function listen(app) { app.listen(process.env.PORT || 3000); }
function refuse(res) { res.status(409).send("photoTooLarge"); }
--- web/Album.tsx
"use client";
const LINK_EXPIRY_HOURS = 2;
class Album { constructor() {} private sort() {} protected show() {} }
// Todo: paging
export const Routes = () => <Route path="/albums" />;
--- web/actions.ts
"use server";
export function rename() { check(); }
function check() {}
queue(() => check());
--- web/thumbnail.test.js
require("./thumbnail");
--- web/site.test.js
require("./thumbnail");
--- db/Enrol.cs
namespace School.Enrolment;
public class Enrol {}
public class EnrolHandler { public void Handle(Enrol request) {} }
public class DiskHealthCheck { public class Enrol {} }
--- web/models/Pupil.js
const dynamoose = require("dynamoose");
const Pupil = dynamoose.model("Pupil", new dynamoose.Schema({}));
module.exports = Pupil;
--- web/account.js
const Pupil = require("./models/Pupil");
function showProfile(req, res) { res.render("account/profile"); }
function goBack(req, res) { res.redirect("/account/profile"); } // TODO: keep the query
--- web/views/account/profile.pug
h1 Profile
--- web/notes.js
// A Pupil is not needed here.
function countPaid(db) { return db.query("SELECT id FROM payments"); }
--- go.mod
module example.com/school
go 1.22
--- pager/pager.go
package pager
func Next() int { return step() }
func step() int { one := func() int { return 1 }; return one() }
--- store/disk/disk.go
package disk
import ("errors"; "example.com/school/pager")
var ErrFull = errors.New("full")
type Store interface { Put() error }
type File struct{}
func (File) Put() error { pager.Next(); return ErrFull }
type Memory struct{}
func (Memory) Put() error { return nil }
func Keep(store Store) bool { return errors.Is(store.Put(), ErrFull) }
--- pager/pager_test.go
package pager
import "testing"
func TestMain(m *testing.M) {}
func TestNext(t *testing.T) { Next() }
--- tests/tests.go
package tests
func NewClock() {}
"""
