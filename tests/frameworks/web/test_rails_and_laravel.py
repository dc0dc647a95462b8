from tests.frameworks.helpers import handlers, lines, route_gaps
from tests.resolve.helpers import build, edges


def test_rails():
    graph = build("""
        --- config/routes.rb
        Rails.application.routes.draw do
          root "posts#index"
          get "top(/:page)" => "posts#index"
          concern(:likeable) { resource :like, only: :create }
          resources :posts, only: %i[index update], param: :slug, concerns: :likeable do
            get :preview, on: :member
            collection { post "import" }
            resources :replies, only: [:create, :destroy], shallow: true
          end
          scope "/v1", module: "api" do
            match "ping", to: "status#ping", via: [:get, :post]
          end
          namespace(:admin) { draw :admin }
          devise_for :users
        end
        --- config/routes/admin.rb
        get "reports/daily"
        --- app/controllers/posts_controller.rb
        class PostsController < ApplicationController
          before_action :find, except: :index
          def index; end
          def update; end
          def preview; end
          def find; end
        end
        --- app/controllers/api/status_controller.rb
        class API::StatusController
          def ping; end
        end
        --- app/controllers/admin/reports_controller.rb
        module Admin
          class ReportsController
            def daily; end
          end
        end
    """)
    assert handlers(graph) == lines("""
        GET / PostsController.index
        GET /top PostsController.index
        GET /top/:page PostsController.index
        GET /posts PostsController.index
        PATCH /posts/:slug PostsController.update
        PUT /posts/:slug PostsController.update
        GET /posts/:slug/preview PostsController.preview
        POST /posts/import
        POST /posts/:post_slug/like
        POST /posts/:post_slug/replies
        DELETE /replies/:id
        GET /v1/ping API.StatusController.ping
        POST /v1/ping API.StatusController.ping
        GET /admin/reports/daily Admin.ReportsController.daily
    """)
    assert route_gaps(graph) == [("config/routes.rb", 14)]
    filtered = {caller for caller, callee in edges(graph, "CALLS") if callee == "PostsController.find"}
    assert filtered == {"PostsController.update", "PostsController.preview"}


def test_laravel():
    graph = build(r"""
        --- bootstrap/app.php
        <?php return Application::configure()
            ->withRouting(web: __DIR__.'/../routes/web.php', api: __DIR__.'/../routes/api.php');
        --- routes/web.php
        <?php
        use App\Http\Controllers\Photos;
        Route::get('/', function () {});
        Route::middleware('auth')->prefix('admin')->group(function () {
            Route::group(['prefix' => 'old'], function () { Route::match(['get', 'post'], 'list', 'Photos@index'); });
            Route::controller(Photos::class)->group(fn () => Route::put('{id?}', 'update'));
            require __DIR__.'/more.php';
        });
        --- routes/more.php
        <?php Route::delete('all', \App\Http\Controllers\Photos::class);
        --- routes/api.php
        <?php
        use App\Http\Controllers\Photos;
        Route::apiResource('categories.photos', Photos::class)->except(['store', 'destroy', 'show']);
        Route::post('search', [Photos::class, 'index']);
        --- app/Http/Controllers/Photos.php
        <?php
        namespace App\Http\Controllers;
        class Photos { function index() {} function update() {} function __invoke() {} }
    """)
    assert {each.replace("App.Http.Controllers.", "") for each in handlers(graph)} == lines("""
        GET / <GET />
        GET /admin/old/list Photos.index
        POST /admin/old/list Photos.index
        PUT /admin/{id?} Photos.update
        DELETE /admin/all Photos.__invoke
        GET /api/categories/{category}/photos Photos.index
        PUT /api/categories/{category}/photos/{photo} Photos.update
        PATCH /api/categories/{category}/photos/{photo} Photos.update
        POST /api/search Photos.index
    """)
    assert not route_gaps(graph)


def test_rails_adds_routes_to_the_form_of_a_new_resource():
    graph = build("""
        --- config/routes.rb
        resources :posts, only: [] do
          new do
            post :preview
          end
        end
    """)
    assert handlers(graph) == {"POST /posts/new/preview"}


def test_laravels_router_may_come_from_the_container():
    graph = build("""
        --- app/Providers/Feeds.php
        <?php
        app('router')->get('/a', fn () => 1);
        $routes = $this->app['router'];
        $routes->prefix('v1')->post('/b', fn () => 1);
        app('cache')->get('/c', fn () => 1);
    """)
    assert [each.properties["name"] for each in graph.nodes if each.label == "Route"] == ["GET /a", "POST /v1/b"]
