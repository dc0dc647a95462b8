"""Django views, an Express page, a migration and a Go package, beside things that only have like names."""

TREE = """
--- site/settings.py
INSTALLED_APPS = ["quizzes"]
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
{"name": "web", "dependencies": {"dynamoose": "8.0.0"}}
--- web/models/Pupil.js
const dynamoose = require("dynamoose");
const Pupil = dynamoose.model("Pupil", new dynamoose.Schema({}));
module.exports = Pupil;
--- web/account.js
const Pupil = require("./models/Pupil");
function showProfile(req, res) { res.render("account/profile"); }
function goBack(req, res) { res.redirect("/account/profile"); } // TODO: keep the query
--- web/notes.js
// A Pupil is not needed here.
function countPaid(db) { return db.query("SELECT id FROM payments"); }
--- go.mod
module example.com/school
--- pager/pager.go
package pager
func Next() int { return step() }
func step() int { one := func() int { return 1 }; return one() }
--- pager/pager_test.go
package pager
import "testing"
func TestMain(m *testing.M) {}
func TestNext(t *testing.T) { Next() }
--- tests/tests.go
package tests
func NewClock() {}
"""
